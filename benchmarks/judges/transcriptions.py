"""The two limit algorithms, step by step as they are stated, with nothing kept but S, O and m."""


class PlainKleinbergMullainathan:
    def __init__(self, hypothesis, count=None):
        """`hypothesis(i)` is the predicate of L_i, for i from 1 to `count` or without end."""
        self.hypothesis, self.count = hypothesis, count
        self.sure, self.outputs, self.m, self.t = set(), set(), 0, 0

    def active(self):
        self.t += 1
        indices = range(1, min(self.t, self.count or self.t) + 1)
        return [i for i in indices if all(map(self.hypothesis(i), self.sure))]

    def prefixes(self, active):
        self.m += 1
        return [set(filter(self.hypothesis(i), range(1, self.m + 1))) for i in active]

    def step(self, example):
        self.sure.add(example)
        self.m = max(self.m, example)
        active = self.active()
        while active:
            prefixes = self.prefixes(active)
            critical = [p for i, p in enumerate(prefixes) if all(p <= q for q in prefixes[:i])]
            if items := critical[-1] - self.sure:
                return min(items)
        return min(self.sure)


class PlainWitnessProtection(PlainKleinbergMullainathan):
    def step(self, example):
        output = self.output(example)
        self.outputs.add(output)
        return output

    def output(self, example):
        if example not in self.outputs:
            self.sure.add(example)
        if not (active := self.active()):
            return min(self.sure)
        self.m = max(self.m, example)
        while True:
            prefixes = self.prefixes(active)
            excess = [[p - q - self.outputs for q in prefixes[:i]] for i, p in enumerate(prefixes)]
            critical = [p for p, row in zip(prefixes, excess, strict=True) if not any(row)]
            protected = {min(items) for row in excess for items in row if items}
            if items := critical[-1] - self.sure - self.outputs - protected:
                return min(items)
