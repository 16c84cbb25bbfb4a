"""Generated data of known k, and data with no clusters."""

import numpy as np
from sklearn import datasets

SIZES = (
    (150, 1),
    (150, 2),
    (200, 5),
    (150, 30),
    (150, 400),
    (600, 3),
    (600, 10),
    (1500, 2),
    (1500, 100),
    (5000, 1),
    (5000, 4),
)


def _apart(random, k, d, gap):
    """Centres that are at least `gap` apart, and not much more."""
    side = gap * k ** (1 / d) * (1.1 if d < 4 else 0.6)
    centres = [random.random(d) * side]
    while len(centres) < k:
        centre = random.random(d) * side
        if np.linalg.norm(centres - centre, axis=1).min() >= gap:
            centres.append(centre)
        else:
            side *= 1.001
    return np.array(centres)


def _joined(parts):
    return np.vstack(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))


def _disc(random, n, d=2):
    directions = random.normal(size=(n, d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions * random.random((n, 1)) ** (1 / d)


def blobs(random, k, d, size, gap, kind="round"):
    parts = []
    for centre in _apart(random, k, d, gap):
        n = int(size * (4 ** random.uniform(-1, 1) if kind == "uneven" else 1))
        noise = random.standard_t(4, (n, d)) if kind == "heavy" else random.normal(size=(n, d))
        if kind == "flat":
            noise = 2 * _disc(random, n, d)
        if kind == "uneven":
            noise *= random.uniform(0.4, 1.2)
        if kind == "stretched":
            turn = np.linalg.qr(random.normal(size=(d, d)))[0]
            noise = noise * np.geomspace(1.5, 0.35, d) @ turn
        if kind == "skewed":
            noise = random.gamma(2, 0.7, (n, d))
        parts.append(centre + noise)
    return _joined(parts)


def _curve(random, n, width, path):
    return np.column_stack(path(random.random(n))) + width * random.normal(size=(n, 2))


def _ring(random, n, radius, width):
    return _curve(
        random, n, width, lambda t: radius * np.array([np.cos(6.2832 * t), np.sin(6.2832 * t)])
    )


def shapes(random, n):
    """Each has n rows in a cluster."""
    seed = int(random.integers(2**31))
    yield "moons", *datasets.make_moons(2 * n, noise=0.07, random_state=seed)
    yield "noisy moons", *datasets.make_moons(2 * n, noise=0.11, random_state=seed)
    yield "rings", *_joined([_ring(random, n * r, r, 0.08) for r in (1, 2, 3)])
    yield "thin rings", *_joined([_ring(random, n, r, 0.005) for r in (1, 2)])
    yield "target", *_joined([0.4 * random.normal(size=(n, 2)), _ring(random, 2 * n, 3, 0.2)])

    def arm(turn):
        return lambda t: (
            (1 + 7 * t**0.7) * np.array([np.cos(7 * t**0.7 + turn), np.sin(7 * t**0.7 + turn)])
        )

    yield "spirals", *_joined([_curve(random, 2 * n, 0.1, arm(2.094 * i)) for i in range(3)])
    waves = [lambda t, i=i: (10 * t, np.sin(9 * t) + 2.2 * i) for i in range(3)]
    yield "waves", *_joined([_curve(random, n, 0.15, wave) for wave in waves])
    yield (
        "long",
        *_joined([random.normal(size=(n, 2)) * [8, 0.5] + np.array([0, 4 * i]) for i in range(2)]),
    )
    yield "bars", *_joined([random.random((n, 2)) * [6, 1] + [0, 1.6 * i] for i in range(4)])
    yield (
        "squares",
        *_joined([random.random((n, 2)) + 1.25 * np.array(divmod(i, 2)[::-1]) for i in range(4)]),
    )
    yield (
        "big and small",
        *_joined(
            [
                3 * _disc(random, 3 * n),
                *(0.7 * _disc(random, n // 2) + np.array([4.6, y]) for y in (-1.2, 1.2)),
            ]
        ),
    )
    face = [0.15 * random.normal(size=(n // 2, 2)) + [x, 0.7] for x in (-0.8, 0.8)]
    mouth = _curve(random, n, 0.05, lambda t: (2 * t - 1, 0.6 * (2 * t - 1) ** 2 - 1.2))
    yield "face", *_joined([*face, mouth, _ring(random, 2 * n, 2.4, 0.06)])
    bridge = _curve(random, n // 12, 0.03, lambda t: (1 + 1.5 * t, 0 * t))
    X, labels = _joined([_disc(random, n), _disc(random, n) + np.array([3.5, 0])])
    yield "bridged discs", np.vstack([X, bridge]), np.append(labels, np.full(len(bridge), -1))
    X, labels = datasets.make_moons((n // 2, 2 * n), noise=0.06, random_state=seed)
    yield "sparse and dense moons", X, labels
    shell = random.normal(size=(2 * n, 3))
    shell *= 5 / np.linalg.norm(shell, axis=1, keepdims=True)
    yield "shell", *_joined([0.6 * random.normal(size=(n, 3)), shell])
    links = [np.c_[_ring(random, n, 1, 0.06), 0.06 * random.normal(size=n)] for _ in range(2)]
    yield "links", *_joined([links[0], links[1][:, [0, 2, 1]] + [1, 0, 0]])
    X, labels = datasets.make_moons(2 * n, noise=0.05, random_state=seed)
    turn = np.linalg.qr(random.normal(size=(12, 2)))[0]
    yield "moons in 12 columns", X @ turn.T + 0.02 * random.normal(size=(2 * n, 12)), labels


def with_noise(random, X, labels, share):
    """Uniform rows over the same box, labelled -1."""
    noise = random.uniform(X.min(axis=0), X.max(axis=0), (int(share * len(X)), X.shape[1]))
    return np.vstack([X, noise]), np.append(labels, np.full(len(noise), -1))


def clustered(seed):
    """Yield a name, X and its labels."""
    random = np.random.default_rng([seed, 0])
    for kind, gap in [
        ("round", 4),
        ("round", 7),
        ("uneven", 6),
        ("stretched", 6),
        ("flat", 4.6),
        ("heavy", 7),
        ("skewed", 6),
    ]:
        for k, d, size in [
            (2, 2, 100),
            (3, 2, 40),
            (5, 2, 200),
            (16, 2, 150),
            (4, 3, 100),
            (3, 10, 70),
            (8, 20, 150),
        ]:
            name = f"{kind} blobs {gap} apart, k={k}, d={d}, {size} rows each"
            yield name, *blobs(random, k, d, size, gap, kind)
    for n in (130, 700):
        for name, X, labels in shapes(random, n):
            yield f"{name}, {len(X)} rows", X, labels
            if n > 500:
                yield f"{name} in noise", *with_noise(random, X, labels, 0.08)
    yield "blobs in noise", *with_noise(random, *blobs(random, 6, 2, 200, 8), 0.2)
    X, labels = blobs(random, 4, 2, 100, 6)
    yield "groups of blobs", np.vstack([X, X + 80]), np.append(labels, labels + 4)


def clusterless(seed, sizes=SIZES):
    """Yield a kind and X."""
    random = np.random.default_rng([seed, 1])
    for n, d in sizes:

        def normal(n=n, d=d):
            return random.normal(size=(n, d))

        def correlated(n=n):
            return 0.6 * normal() + 0.8 * random.normal(size=(n, 1))

        strays = normal()
        strays[: 1 + n // 100] *= random.uniform(8, 40, (1 + n // 100, 1))
        repeated = normal()
        yield "uniform", random.random((n, d))
        yield (
            "tilted uniform",
            random.random((n, d))
            * np.geomspace(1, 0.1, d)
            @ np.linalg.qr(random.normal(size=(d, d)))[0],
        )
        yield "Gaussian", normal()
        yield "tilted Gaussian", normal() @ random.normal(size=(d, d))
        yield "stretched Gaussian", normal() / (1 + np.arange(d)) ** 2
        yield "exponential", random.exponential(size=(n, d))
        yield "lognormal", np.exp(normal())
        yield "correlated lognormal", np.exp(correlated())
        yield "t(3)", random.standard_t(3, (n, d))
        yield "multivariate t(2)", normal() / np.sqrt(random.chisquare(2, (n, 1)))
        yield "counts", random.poisson(random.uniform(0.3, 6, d), (n, d))
        yield "correlated counts", random.poisson(np.exp(0.7 * correlated()))
        yield "ratings", random.integers(1, 6, (n, d))
        yield "correlated ratings", (3.4 + correlated()).round().clip(1, 5)
        yield "stray rows", strays
        yield "repeated rows", repeated[(n * random.random(n) ** 3).astype(int)]
