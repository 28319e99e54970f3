"""Feed three generators their own output, and see which stay valid."""

import unseen

formats = unseen.Catalogue({"x": r"[abc]|x\d+", "y": r"[abc]|y\d+"})
target = formats["y"]

generators = {
    "closure": unseen.ClosureGenerator(formats),
    "burn-in": unseen.BurnIn(unseen.ClosureGenerator(formats), formats.sample_complexity),
    "safe": unseen.SafeGenerator(formats),
}

for name, generator in generators.items():
    value, outputs = "a", []
    for _ in range(6):
        value = generator.step(value)
        outputs.append(value)
    invalid = sum(output not in target for output in outputs)
    print(f"{name:8} {' '.join(outputs):16} {invalid} invalid")
