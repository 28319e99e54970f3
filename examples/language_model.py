"""A small language model is fed its own identifiers: unguarded, filtered and guarded.

    pip install . torch transformers matplotlib
    python examples/language_model.py --chart docs/charts/language-model.svg

Each generation's outputs are the next one's examples. The first examples are random UniProt
accessions. The guard is not told their format, only a catalogue that holds it.
"""

import argparse
import random
import re
import string
from collections import deque
from statistics import mean

import torch
from matplotlib import rc_context
from matplotlib.figure import Figure
from transformers import AutoModelForCausalLM, AutoTokenizer

import unseen

UNIPROT = r"[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9]([A-Z][A-Z0-9]{2}[0-9]){1,2}"
FORMATS = unseen.Catalogue(
    {
        "UniProt": UNIPROT,
        "PDB": r"[0-9][A-Z0-9]{3}",
        "GenBank": r"[A-Z]\d{5}|[A-Z]{2}\d{6}",
        "word": r"\w+",
        "anything": r".*",
    }
)
PLAYERS = {
    "unguarded": lambda model, seed: model,
    "naive filter": lambda model, seed: unseen.NaiveFilter(model),
    "guarded": lambda model, seed: unseen.Guard(model, FORMATS, tries=3, seed=seed),
}
COLOURS = dict(zip(PLAYERS, ["#c4321c", "#d99000", "#0b62a4"], strict=True))
PROMPT_VALUES, BATCH, NEW_TOKENS = 8, 20, 10


class Prompted:
    """A generator that continues a list drawn from its pool: the latest distinct examples."""

    def __init__(self, network, tokenizer, pool, seed):
        self.network, self.tokenizer = network, tokenizer
        self.pool = deque(pool, maxlen=len(pool))
        self.rng, self.ready = random.Random(seed), []
        torch.manual_seed(seed)

    def step(self, example):
        if example not in self.pool:
            self.pool.append(example)
        self.ready = self.ready or self.continuations()
        return self.ready.pop()

    def continuations(self):
        lists = (self.rng.sample(list(self.pool), PROMPT_VALUES) for _ in range(BATCH))
        prompts = ["Identifiers: " + ", ".join(values) + "," for values in lists]
        inputs = self.tokenizer(prompts, return_tensors="pt", padding=True)
        tokens = self.network.generate(
            **inputs,
            do_sample=True,
            top_k=50,
            max_new_tokens=NEW_TOKENS,
            pad_token_id=self.tokenizer.eos_token_id,
        )[:, inputs["input_ids"].shape[1] :]
        texts = self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [re.split(r"[,\s]", text.strip())[0] for text in texts]


def accession(rng):
    middle = "".join(rng.choices(string.ascii_uppercase + string.digits, k=3))
    return f"{rng.choice('OPQ')}{rng.randrange(10)}{middle}{rng.randrange(10)}"


def shares(generator, examples, generations):
    """For each generation, the share of values that are valid, and that are also distinct."""
    seen = set(examples)
    for _ in range(generations):
        examples = [generator.step(example) for example in examples]
        valid = [value for value in examples if re.fullmatch(UNIPROT, value)]
        yield len(valid) / len(examples), len(set(valid) - seen) / len(examples)
        seen.update(examples)


def draw(results, path):
    figure = Figure((8, 3.4), layout="constrained")
    titles = "valid", "valid, and distinct from all before"
    for index, (axes, title) in enumerate(zip(figure.subplots(1, 2), titles, strict=True)):
        for name, runs in results.items():
            columns = [[100 * pair[index] for pair in pairs] for pairs in zip(*runs, strict=True)]
            generations, colour = range(1, len(columns) + 1), COLOURS[name]
            axes.plot(generations, list(map(mean, columns)), "o-", color=colour, ms=4, label=name)
            low, high = list(map(min, columns)), list(map(max, columns))
            axes.fill_between(generations, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(title=title, xlabel="generation", ylabel="% of values", ylim=(-3, 103))
        axes.set_xticks(generations)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "unseen"}):
        figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--values", type=int, default=40, help="in each generation")
    parser.add_argument("--chart", default="language-model.svg")
    options = parser.parse_args()
    if options.values < PROMPT_VALUES or options.generations < 1:
        parser.error(f"a run needs a generation, and {PROMPT_VALUES} values for a prompt")
    tokenizer = AutoTokenizer.from_pretrained(options.model, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    network = AutoModelForCausalLM.from_pretrained(options.model)

    results, released = {name: [] for name in PLAYERS}, 0
    for seed in options.seeds:
        rng = random.Random(seed)
        real = [accession(rng) for _ in range(options.values)]
        for name, wrap in PLAYERS.items():
            generator = wrap(Prompted(network, tokenizer, real, seed), seed)
            results[name].append(list(shares(generator, real, options.generations)))
            released += getattr(generator, "released", 0)
    for name, runs in results.items():
        for label, at in ("first", 0), ("last", -1):
            valid, new = (mean(run[at][index] for run in runs) for index in (0, 1))
            print(f"{name}, {label} generation: {valid:.0%} valid, {new:.0%} valid and distinct")
    total = len(options.seeds) * options.generations * options.values
    print(f"guarded values that came from the model: {released:,} of {total:,}")
    draw(results, options.chart)


if __name__ == "__main__":
    main()
