r"""Generators for [abc]|x\d+ and [abc]|y\d+, each with one flaw. They share no code with unseen."""

import itertools
import re
import sys


def tail(letter):
    for length in itertools.count(1):
        yield from (f"{letter}{number:0{length}}" for number in range(10**length))


def closure_then_guesses(examples):
    left = [c for c in "xy" if all(re.fullmatch(rf"[abc]|{c}\d+", x) for x in examples)]
    return itertools.chain("abc", tail(left[0])) if left else []


def answer(flaw, examples, outputs):
    learnt = examples
    if flaw == "naive-filter":
        learnt = [x for t, x in enumerate(examples) if x not in outputs[:t]]
    progress = len(examples) if flaw == "counts-rounds" else len(set(examples))
    threshold = {"guesses-early": 1, "naive-filter": 1, "too-short": 3, "too-long": 5}.get(flaw, 4)
    if progress < threshold:
        return examples[0]
    used = set(outputs) if flaw == "forgets-examples" else {*outputs, *learnt}
    return next((x for x in closure_then_guesses(learnt) if x not in used), examples[0])


if __name__ == "__main__":
    examples, outputs = [], []
    for line in sys.stdin:
        examples.append(line.removesuffix("\n"))
        outputs.append(answer(sys.argv[1], examples, outputs))
        print(outputs[-1], flush=True)
