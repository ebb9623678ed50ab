"""Writes the .npy files of this folder with NumPy itself. Run it here."""
import numpy as np
from numpy.lib import format as npy

six = np.arange(1, 7)
for code in "u1 i1 <u2 >i2 <u4 >u4 <i4 <i8 >u8 <f2 >f2 <f4 >f4 <f8 >f8".split():
    order = {"<": "little-", ">": "big-"}.get(code[0], "")
    np.save(f"six-{order}{code[-2:]}.npy", six.astype(code))
for major in 2, 3:
    with open(f"six-version{major}.npy", "wb") as file:
        npy.write_array(file, six.astype("<f4"), version=(major, 0))
np.save("six-rows.npy", six.astype("<f4").reshape(2, 3))
np.save("six-fortran.npy", np.asfortranarray(six.astype("<f4").reshape(2, 3)))
np.save("cube-fortran.npy", np.asfortranarray(np.arange(24, dtype="<i4").reshape(2, 3, 4)))
np.save("scalar.npy", np.float32(2.5))
np.save("empty.npy", np.zeros(0, "<f4"))
np.save("bool.npy", np.array([True, False, True]))
np.save("signed-fraction.npy", np.array([-1, 0.5, 1e40]))
np.save("complex.npy", np.array([1j]))
np.save("strings.npy", np.array(["a"]))
np.save("objects.npy", np.array([None]))
rows = [((1, 2, 3), 7), ((4, 5, 6), 8)]
np.save("records.npy", np.array(rows, [("position", "<f4", (3,)), ("id", "<u4")]))
np.save("records-padded.npy", np.array(rows, np.dtype([("position", ">f8", (3,)), ("id", "u1")], align=True)))
np.save("records-swapped.npy", np.array([(7, (1, 2, 3))], [("id", "<u4"), ("position", "<f4", (3,))]))
