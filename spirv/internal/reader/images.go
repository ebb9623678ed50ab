package reader

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// ImageType is what an OpTypeImage declares.
type ImageType struct {
	// Channel is the declaration of the scalar type that a shader sees.
	Channel                                    Instruction
	Dim                                        spv.Dim
	IsDepth, IsArrayed, IsMultisampled, Stores bool
	Format                                     spv.ImageFormat
}

// ImageType describes an image type, or the image in a combined image sampler's type.
func (b *Binary) ImageType(id uint32) (t ImageType, ok bool) {
	in := b.definitions[id]
	if in.Op() == spv.OpTypeSampledImage {
		in = b.definitions[in[2]]
	}
	if in.Op() != spv.OpTypeImage {
		return t, false
	}
	// A depth of 2 means that the compiler does not know.
	return ImageType{
		Channel: b.definitions[in[2]], Dim: spv.Dim(in[3]), IsDepth: in[4] == 1, IsArrayed: in[5] != 0, IsMultisampled: in[6] != 0,
		Stores: in[7] == spv.ForStorage, Format: spv.ImageFormat(in[8]),
	}, true
}

// needsDerivatives reports whether an instruction works out a mip level from its neighbours' coordinates.
func needsDerivatives(op spv.Op) bool {
	return op == spv.OpImageSampleImplicitLod || op == spv.OpImageSampleDrefImplicitLod || op == spv.OpImageSampleProjImplicitLod ||
		op == spv.OpImageSampleProjDrefImplicitLod || op == spv.OpImageQueryLod
}

// imageAccess writes an instruction that reads or writes texels, without the operands that came after SPIR-V 1.3.
func (d *downgrader) imageAccess(in Instruction) {
	const extensions, operands13 = spv.ImageSignExtend | spv.ImageZeroExtend, spv.ImageSignExtend - 1
	op, at := in.Op(), in.Op().ImageMask()
	image, ok := d.ImageType(d.definitions[Instruction(d.operands(in)).Word(0)].Word(1))
	mask := spv.ImageOperands(in.Word(at))
	switch isSigned := image.Channel.Word(3) != 0; {
	case !ok || len(in) < at:
		d.fail(Malformed("opcode %d lacks an image or other operands", op))
		return
	case mask&^(operands13|extensions|spv.ImageNontemporal) != 0:
		d.fail(Unsupported(fmt.Sprintf("the image operands %#x", mask), compileWithout))
	case mask&spv.ImageSignExtend != 0 && !isSigned, mask&spv.ImageZeroExtend != 0 && isSigned:
		// Without the operand, it is the image's type that says whether a texel has a sign.
		d.fail(Unsupported("an access whose sign differs from that of its image's type", "declare the image with the sign of its texels"))
	}
	if image.Format == spv.FormatUnknown && op == spv.OpImageRead {
		d.capabilities[spv.CapStorageImageReadWithoutFormat] = true
	} else if image.Format == spv.FormatUnknown && op == spv.OpImageWrite {
		d.capabilities[spv.CapStorageImageWriteWithoutFormat] = true
	}
	operands := slices.Clone(in[1:at])
	if mask &= operands13; mask != 0 {
		operands = append(append(operands, uint32(mask)), in[at+1:]...)
	}
	d.emit(op, operands)
}
