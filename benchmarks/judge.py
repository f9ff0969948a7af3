"""`python judge.py FILE...` prints distilgpt2's bits for all the lines of each file."""

import math
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

JUDGE = "distilbert/distilgpt2"

if __name__ == "__main__":
    tokenizer, model = (
        AutoTokenizer.from_pretrained(JUDGE),
        AutoModelForCausalLM.from_pretrained(JUDGE).eval(),
    )
    for file in sys.argv[1:]:
        nats = 0.0
        for line in Path(file).read_text("utf-8").splitlines():
            ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(line).input_ids]])
            with torch.no_grad():
                nats += model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
        print(nats / math.log(2))
