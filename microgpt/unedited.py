# A whole GPT in plain Python. It reads a list of
# names and learns to write more of them:
#
#     python gpt.py names.txt
#
# The algorithm is Andrej Karpathy's microgpt.
# Lines are short because they go on slides.

from __future__ import annotations

import math
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Config:
    n_layer: int = 1  # rounds of attention and MLP
    n_embd: int = 16  # numbers in a vector
    n_head: int = 4  # attention heads in a layer
    block_size: int = 16  # positions it can hold
    init_std: float = 0.08  # size of the first weights
    num_steps: int = 1000  # of training
    learning_rate: float = 0.01  # size of the first step
    betas: tuple[float, float] = (0.85, 0.99)  # for Adam


# A number that keeps a note of how it was made: from
# which numbers, and how fast it moves when they do.
@dataclass(eq=False, slots=True)
class Value:
    data: float
    children: Sequence[Value] = ()  # made from these
    local_grads: Sequence[float] = ()  # a slope for each
    grad: float = 0.0  # the loss's slope: see backward

    def __add__(self, other: Num) -> Value:
        a, b = self, as_value(other)
        return Value(a.data + b.data, (a, b), (1, 1))

    def __mul__(self, other: Num) -> Value:
        a, b = self, as_value(other)
        return Value(a.data * b.data, (a, b), (b.data, a.data))

    def __pow__(self, n: Num) -> Value:
        if isinstance(n, Value):  # a**n is exp(n * log(a))
            return (n * self.log()).exp()
        slope = n * self.data ** (n - 1)
        return Value(self.data**n, (self,), (slope,))

    def exp(self) -> Value:
        y = math.exp(self.data)  # which is its own slope
        return Value(y, (self,), (y,))

    def log(self) -> Value:
        x = self.data
        return Value(math.log(x), (self,), (1 / x,))

    def relu(self) -> Value:
        slope = 1 if self.data > 0 else 0
        return Value(max(self.data, 0.0), (self,), (slope,))

    # The chain rule, from this number back to the first.
    def backward(self) -> None:
        self.grad = 1.0
        for v in reversed(children_first(self)):
            for child, slope in zip(v.children, v.local_grads):
                child.grad += slope * v.grad

    # The other operators are made of those above. Python
    # calls __radd__ for 1 + v, __rsub__ for 1 - v, etc.
    def __neg__(self) -> Value:
        return self * -1

    def __sub__(self, other: Num) -> Value:
        return self + -other

    def __truediv__(self, other: Num) -> Value:
        return self * other**-1

    def __radd__(self, other: float) -> Value:
        return self + other

    def __rsub__(self, other: float) -> Value:
        return -self + other

    def __rmul__(self, other: float) -> Value:
        return self * other

    def __rtruediv__(self, other: float) -> Value:
        return self**-1 * other

    def __rpow__(self, other: float) -> Value:
        return as_value(other) ** self

    # Values compare as their numbers do, so max works.
    def __lt__(self, other: Num) -> bool:
        return self.data < as_value(other).data

    def __gt__(self, other: Num) -> bool:
        return self.data > as_value(other).data

    def __le__(self, other: Num) -> bool:
        return not self > other

    def __ge__(self, other: Num) -> bool:
        return not self < other

    # math.exp(v) would lose the notes, and so the slope.
    def __float__(self) -> float:
        raise TypeError("A float has no slope. Write v.exp()"
                        " or v.log(), or take v.data.")


# Values while the model learns, floats once it has.
Num = Value | float
Vector = Sequence[Num]
Matrix = Sequence[Vector]
Cache = list[list[Vector]]  # [layer][position]


def as_value(z: Num) -> Value:
    return z if isinstance(z, Value) else Value(z)


# All that `last` was made from, each after its children.
def children_first(last: Value) -> list[Value]:
    order: list[Value] = []
    seen: set[Value] = set()
    listed: set[Value] = set()
    to_do = [last]
    while to_do:
        v = to_do.pop()  # takes from the end
        if v not in seen:
            seen.add(v)
            to_do.append(v)  # to come up again, after these
            to_do.extend(v.children)
        elif v not in listed:
            listed.add(v)
            order.append(v)
    return order


def exp(z: Num) -> Num:
    return z.exp() if isinstance(z, Value) else math.exp(z)


def log(z: Num) -> Num:
    return z.log() if isinstance(z, Value) else math.log(z)


def relu(z: Num) -> Num:
    return z.relu() if isinstance(z, Value) else max(z, 0.0)


def add(a: Vector, b: Vector) -> Vector:
    return [ai + bi for ai, bi in zip(a, b)]


def dot(a: Vector, b: Vector) -> Num:
    return sum([ai * bi for ai, bi in zip(a, b)])


def linear(x: Vector, w: Matrix) -> Vector:
    return [dot(x, row) for row in w]


def rmsnorm(x: Vector) -> Vector:
    mean_square = dot(x, x) / len(x)
    rms = (mean_square + 1e-5) ** 0.5  # never quite 0
    return [xi / rms for xi in x]


def softmax(scores: Vector) -> Vector:
    top = max(scores)  # taken off, or exp may overflow
    exps = [exp(z - top) for z in scores]
    total = sum(exps)
    return [part / total for part in exps]


def chances(logits: Vector, temperature: float) -> Vector:
    # Next to 0, the likeliest token takes everything.
    temperature = max(temperature, 1e-12)
    scaled = [z / temperature for z in logits]
    return softmax(scaled)


# 0 if the right answer was given p = 1; more as p falls.
def surprise(p: Num) -> Num:
    return -log(p + 1e-300)  # log(0) is infinite


def draw(probs: Vector, rng: random.Random) -> int:
    weights = [as_value(p).data for p in probs]
    token_ids = range(len(probs))
    return rng.choices(token_ids, weights)[0]


def init(c: Config, vocab_size: int,
         rng: random.Random) -> dict[str, Matrix]:
    def matrix(rows: int, columns: int) -> Matrix:
        return [[Value(rng.gauss(0, c.init_std))
                 for _ in range(columns)]
                for _ in range(rows)]

    n = c.n_embd
    w: dict[str, Matrix] = {}
    w["wte"] = matrix(vocab_size, n)
    w["wpe"] = matrix(c.block_size, n)
    w["lm_head"] = matrix(vocab_size, n)
    for li in range(c.n_layer):
        w[f"layer{li}.attn_wq"] = matrix(n, n)
        w[f"layer{li}.attn_wk"] = matrix(n, n)
        w[f"layer{li}.attn_wv"] = matrix(n, n)
        w[f"layer{li}.attn_wo"] = matrix(n, n)
        w[f"layer{li}.mlp_fc1"] = matrix(4 * n, n)
        w[f"layer{li}.mlp_fc2"] = matrix(n, 4 * n)
    return w


@dataclass
class GPT:
    config: Config
    uchars: list[str]  # a letter's id is its place here
    state_dict: dict[str, Matrix]  # all it has learned

    def encode(self, doc: str) -> list[int]:
        BOS = len(self.uchars)  # marks start and end
        ids = [self.uchars.index(letter) for letter in doc]
        return [BOS, *ids, BOS]

    def new_cache(self) -> Cache:
        return [[] for _ in range(self.config.n_layer)]

    # One token in; a score for each next token out.
    def gpt(self, token_id: int, pos_id: int,
            keys: Cache, values: Cache) -> Vector:
        c, w = self.config, self.state_dict
        head_dim = c.n_embd // c.n_head
        tok_emb = w["wte"][token_id]
        pos_emb = w["wpe"][pos_id]
        x = add(tok_emb, pos_emb)
        x = rmsnorm(x)  # to a standard size
        for li in range(c.n_layer):
            # Attention: fetch from the positions so far.
            attn_in = rmsnorm(x)
            q = linear(attn_in, w[f"layer{li}.attn_wq"])
            k = linear(attn_in, w[f"layer{li}.attn_wk"])
            v = linear(attn_in, w[f"layer{li}.attn_wv"])
            keys[li].append(k)
            values[li].append(v)
            x_attn: list[Num] = []
            for h in range(c.n_head):
                cut = slice(h * head_dim, (h + 1) * head_dim)
                q_h = q[cut]
                k_h = [k_t[cut] for k_t in keys[li]]
                v_h = [v_t[cut] for v_t in values[li]]
                attn_logits = [dot(q_h, k_t) / head_dim**0.5
                               for k_t in k_h]
                attn_weights = softmax(attn_logits)
                head_out = [dot(attn_weights, column)
                            for column in zip(*v_h)]
                x_attn.extend(head_out)
            attn_out = linear(x_attn, w[f"layer{li}.attn_wo"])
            x = add(x, attn_out)
            # MLP: work on what this position now holds.
            mlp_in = rmsnorm(x)
            mlp_pre = linear(mlp_in, w[f"layer{li}.mlp_fc1"])
            mlp_act = [relu(z) for z in mlp_pre]
            mlp_out = linear(mlp_act, w[f"layer{li}.mlp_fc2"])
            x = add(x, mlp_out)
        logits = linear(x, w["lm_head"])
        return logits

    # How surprised the model is by each token of a name.
    def losses_of(self, doc: str) -> list[Num]:
        tokens = self.encode(doc)
        n = min(len(tokens) - 1, self.config.block_size)
        keys, values = self.new_cache(), self.new_cache()
        losses = []
        for pos_id, token_id in enumerate(tokens[:n]):
            logits = self.gpt(token_id, pos_id, keys, values)
            target_id = tokens[pos_id + 1]  # the right answer
            probs = softmax(logits)
            loss_t = surprise(probs[target_id])
            losses.append(loss_t)
        return losses

    def parameters(self) -> list[Value]:
        params = []
        for matrix in self.state_dict.values():
            for row in matrix:
                params += [as_value(p) for p in row]
        return params

    # Each step learns from one batch, and yields its loss.
    def train(self,
              batches: list[list[str]]) -> Iterator[float]:
        c = self.config
        beta1, beta2 = c.betas
        params = self.parameters()
        m = [0.0] * len(params)  # recent gradients, averaged
        v = [0.0] * len(params)  # their squares, averaged
        for step in range(c.num_steps):
            # Forward: how wrong is the model?
            docs = batches[step % len(batches)]
            losses: list[Num] = []
            for doc in docs:
                losses += self.losses_of(doc)
            loss = as_value(sum(losses) / len(losses))
            # Backward: what did each weight add to that?
            loss.backward()
            # Adam: move each weight a little downhill.
            steps_so_far = step + 1
            done = step / c.num_steps
            left = 1 - done
            lr_t = c.learning_rate * left  # ever smaller
            for i, p in enumerate(params):
                m[i] += (p.grad - m[i]) * (1 - beta1)
                v[i] += (p.grad**2 - v[i]) * (1 - beta2)
                # Both began at 0: make up for that.
                m_hat = m[i] / (1 - beta1**steps_so_far)
                v_hat = v[i] / (1 - beta2**steps_so_far)
                p.data -= lr_t * m_hat / (v_hat**0.5 + 1e-8)
                p.grad = 0.0
            yield loss.data

    def sample(self, prefix: str, temperature: float,
               rng: random.Random) -> str:
        BOS = len(self.uchars)
        keys, values = self.new_cache(), self.new_cache()
        name = ""
        token_id = BOS
        for pos_id in range(self.config.block_size):
            logits = self.gpt(token_id, pos_id, keys, values)
            probs = chances(logits, temperature)
            if pos_id < len(prefix):  # given, not drawn
                token_id = self.uchars.index(prefix[pos_id])
            else:
                token_id = draw(probs, rng)
            if token_id == BOS:
                break
            name += self.uchars[token_id]
        return name


if __name__ == "__main__":
    docs = Path(sys.argv[1]).read_text("utf-8").split()
    rng = random.Random(42)
    rng.shuffle(docs)
    uchars = sorted(set("".join(docs)))
    vocab_size = len(uchars) + 1  # one more, for BOS
    config = Config()
    state_dict = init(config, vocab_size, rng)
    model = GPT(config, uchars, state_dict)
    batches = [[doc] for doc in docs]  # one name a step
    for loss in model.train(batches):
        print(f"loss {loss:.4f}")
    for _ in range(20):
        print(model.sample("", 0.5, rng))
