"""Prints reference.jsonl: the ids of Hugging Face's tokenizer, and the vectors of ONNX Runtime, for some texts.

    pip install onnxruntime 'tokenizers<1' huggingface_hub
    python reference.py > reference.jsonl
"""
import json

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

SENTENCES = [
    "",
    "The quick brown fox jumps over the lazy dog.",
    "Ångström's naïve café sold 3,000 crêpes — “unbelievably” cheap!",
    "日本語のテキスト, 한국어 and 🙂",
    "func main() { fmt.Println(x[i]<<2) } // " + "and so on, " * 7,
    "A text that is longer than the model takes is cut short. " * 30,
]
# These test the tokenizer alone.
SPELLINGS = [
    "İstanbul ΟΔΟΣ Straße ǅ ﬁne Ｗｉｄｅ",
    "tab\there\r\nzero\u200bwidth no\u00a0break\u3000soft\u00adhyphen \x00\x07\x0b\x85\ufffd\ue000 end\u2028line",
    "Привет, мир! مرحبا بالعالم नमस्ते दुनिया สวัสดี",
    "$5+3=8^2|~`a` €5 ©2020 ½ x² a_b ¿qué? «oui» …",
    "a [SEP] b[MASK]c [sep] [unused1]",
    "x" * 100 + " " + "x" * 101,
    "e\u0301 \u0301 \uf900 \U00020000\U0002b820a",
]

tokenizer = Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))

for text in SENTENCES + SPELLINGS:
    case = {"text": text, "ids": tokenizer.encode(text).ids}
    if text in SENTENCES:
        ids = np.array([case["ids"]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(["last_hidden_state"], inputs)[0][0].mean(0)
        case["vector"] = [round(float(x), 7) for x in mean / np.linalg.norm(mean)]
    print(json.dumps(case, separators=(",", ":")))
