"""python -m benchmarks.smollm SIZE FILE: writes SmolLM2, 135M or 1.7B, as a 4-bit GGUF.

llama.cpp's packages lack its converter. This needs the `bench` extra and `llama-quantize`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-{}-Instruct"
FILES = ["config.json", "tokenizer*.json", "model.safetensors"]


def describe(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    writer.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(numbers))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def tensors(file):
    """Each as the bits of its bfloat16s, which numpy has no type for."""
    data = numpy.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            yield name, data[start + first : start + last].view("uint16").reshape(entry["shape"])


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, bits in tensors(folder / "model.safetensors"):
        new = names.get_name(name, try_suffixes=[".weight"])
        if re.search("[qk]_proj", name):  # llama.cpp rotates neighbours, not halves
            bits = bits.reshape(-1, 2, half, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
        if bits.ndim == 1:
            writer.add_tensor(new, (bits.astype("uint32") << 16).view("float32"))
        else:
            writer.add_tensor(new, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)


def convert(folder, target):
    config = json.loads((folder / "config.json").read_bytes())
    with TemporaryDirectory() as scratch:
        writer = gguf.GGUFWriter(whole := Path(scratch, "whole.gguf"), "llama")
        describe(writer, config)
        add_vocabulary(writer, folder)
        add_weights(writer, folder, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        subprocess.run(["llama-quantize", "--pure", whole, target, "Q4_0"], check=True)


if __name__ == "__main__":
    size, file = sys.argv[1:]
    convert(Path(snapshot_download(MODEL.format(size), allow_patterns=FILES)), file)
