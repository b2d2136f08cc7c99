"""Each model, written again from its story with SciPy's distributions: its ℓ, and the quantity asked for."""

import numpy as np
from scipy import stats
from scipy.stats import binom, norm, poisson

from mdcourse.bank import Location, Rate, Scale, Share


def waiting_law(model, x):
    scale = x if model.names == ["theta"] else 1 / x
    if "Pareto" in model.law:
        return stats.pareto(1 / scale)
    if "Rayleigh" in model.law:
        return stats.rayleigh(scale=np.sqrt(scale / 2))
    return stats.expon(loc=int("exceed 1" in model.law), scale=scale)


def count_law(model, x):
    return (
        poisson(x)
        if "Poisson" in model.law
        else binom(4, x)
        if "binomial" in model.law
        else stats.nbinom(1, x)
    )


@np.errstate(invalid="ignore")
def normal_law(model, x):
    mean, sd = NORMALS[model.story.title]
    return {
        "mu": norm(x, sd),
        "v": norm(mean, np.float64(x) ** 0.5),
        "tau": norm(mean, np.float64(x) ** -0.5),
    }[model.names[0]]


# By title: the mean and the standard deviation, where the model says that they are known.
NORMALS = {
    "Below the limit of detection": (1.8, 1),
    "Off the scale": (20, 4),
    "Only the rejects were measured": (0, 1),
    "Two balances, neither exact": (0, 2),
    "Two markers": (12, 1),
    "How good is the cheap sensor?": (0, 3),
}


def total(*terms):
    return sum(np.sum(term) for term in terms)


def classes(counts, chances):
    return np.dot(counts, np.log(chances))


def mixed(p, ones, zeros):
    return np.log(p * ones + (1 - p) * zeros).sum()


def pairs(law, first, second, *noise):
    return (
        stats.multivariate_normal([law.mean()] * 2, law.var() + np.diag(noise))
        .logpdf(np.c_[first, second])
        .sum()
    )


def median(law):
    return law.median()


def mean(law):
    return law.mean()


# By title: the law, ℓ from that and the data, and the quantity.
BY_LAW = {
    "The seals that failed before anyone looked": (
        waiting_law,
        lambda f, x, a: total(f.logpdf(x), a * f.logcdf(3)),
        median,
    ),
    "How long does a radio tag last?": (
        waiting_law,
        lambda f, x, a, b: total(f.logpdf(x), a * f.logcdf(1), b * f.logsf(4)),
        median,
    ),
    "The bearings that are still turning": (
        waiting_law,
        lambda f, x, ages: total(f.logpdf(x), f.logsf(ages)),
        median,
    ),
    "At what age do children catch it?": (
        waiting_law,
        lambda f, yes, no: total(f.logcdf(yes), f.logsf(no)),
        median,
    ),
    "When did the weld crack?": (waiting_law, lambda f, a, b: total(np.log(f.sf(a) - f.sf(b))), median),
    "The losses beyond the policy's limit": (
        waiting_law,
        lambda f, x, m: total(f.logpdf(x), m * f.logsf(3)),
        lambda f: f.ppf(0.9),
    ),
    "Forest fires, in three classes": (
        waiting_law,
        lambda f, *n: classes(n, -np.diff(f.sf([1, 4, 10, np.inf]))),
        median,
    ),
    "Three times or more": (count_law, lambda f, x, m: total(f.logpmf(x), m * f.logsf(2)), mean),
    "Too few to count": (count_law, lambda f, x, m: total(f.logpmf(x), m * f.logcdf(3)), mean),
    "None, or some": (count_law, lambda f, x, m: total(f.logpmf(x), m * f.logsf(0)), mean),
    "The otters that no camera saw": (count_law, lambda f, x: total(f.logpmf(x) - f.logsf(0)), mean),
    "It takes two to make an outbreak": (count_law, lambda f, x: total(f.logpmf(x) - f.logsf(1)), mean),
    "The litters that the vet never met": (count_law, lambda f, x: total(f.logpmf(x) - f.logsf(0)), mean),
    "The traps that had no bait": (count_law, lambda f, x: mixed(0.7, f.pmf(x), x == 0), mean),
    "Below the limit of detection": (
        normal_law,
        lambda f, x, m: total(f.logpdf(x), m * f.logcdf(2)),
        lambda f: f.sf(3),
    ),
    "Off the scale": (normal_law, lambda f, x, m: total(f.logpdf(x), m * f.logsf(22)), lambda f: f.sf(25)),
    "Only the rejects were measured": (
        normal_law,
        lambda f, x, m: total(f.logpdf(x), m * np.log(f.cdf(1) - f.cdf(-1))),
        lambda f: f.sf(2),
    ),
    "Two balances, neither exact": (
        normal_law,
        lambda f, *x: total(*(norm.logpdf(y, f.mean(), np.hypot(f.std(), sd)) for y, sd in zip(x, (2, 4)))),
        lambda f: f.sf(5),
    ),
    "Two markers": (normal_law, lambda f, a, b: pairs(f, a, b, 4, 9), lambda f: f.sf(15)),
}


def the_first(first, *_):
    return first


def carriers(t):
    return binom.pmf(1, 2, t)


def inflated(model, p, x, counts):
    return mixed(p, count_law(model, x).pmf(counts), counts == 0)


def answers(t, yes_if_so, yes_if_not):
    return stats.bernoulli(np.dot([t, 1 - t], [yes_if_so, yes_if_not])).pmf([1, 0])


# By title: ℓ from the model, the parameters and the data; and the quantity from the parameters.
DIRECT = {
    "No luck, or no rod?": (inflated, the_first),
    "Absent, or only unseen?": (inflated, the_first),
    "The buses with the faulty sensor": (
        lambda _, p, lam, x, y: mixed(p, poisson.pmf(x, lam * y), x == 0),
        the_first,
    ),
    "The genes that respond": (
        lambda model, p, a, x: mixed(
            p, norm.pdf(x, a) if "mu" in model.names else norm.pdf(x, 0, a**0.5), norm.pdf(x)
        ),
        the_first,
    ),
    "Wrong numbers": (
        lambda _, t, x: mixed(0.4, stats.expon.pdf(x, scale=t), stats.expon.pdf(x)),
        lambda t: stats.expon.median(scale=t),
    ),
    "Wild, or escaped?": (lambda _, p, x: mixed(p, norm.pdf(x, 1.5), norm.pdf(x)), the_first),
    "Spots in a stained cell": (
        lambda _, p, lam, x: mixed(p, poisson.pmf(x, lam), poisson.pmf(x, 1)),
        lambda p, lam: lam,
    ),
    "Two genes on one chromosome": (
        lambda _, t, *n: classes(n, np.array([2 + t, 2 - 2 * t, t]) / 4),
        lambda t: 1 - t**0.5,
    ),
    "White sheep with black lambs": (
        lambda _, t, *n: classes(n, [binom.cdf(1, 2, t), *binom.pmf([2, 0, 1, 2], 2, t)]),
        carriers,
    ),
    "One copy in men, two in women": (lambda _, t, *n: classes(n, [t, 1 - t, t * t, 1 - t * t]), carriers),
    "A question that nobody would answer": (
        lambda _, t, *n: classes(n, [*answers(t, 0.2 + 0.7, 0.2), *answers(t, 0.4 + 0.5, 0.4)]),
        lambda t: binom.sf(0, 4, t),
    ),
    "A quick test and a sure one": (
        lambda _, t, *n: classes(n, [*answers(t, 0.8, 0.25), t, 1 - t]),
        lambda t: 0.8 * t / answers(t, 0.8, 0.25)[0],
    ),
    "How good is the cheap sensor?": (
        lambda _, mu, w, a, b: pairs(norm(mu, 3), a, b, 4, w),
        lambda mu, w: w**0.5,
    ),
    "A faint star in a bright sky": (
        lambda _, lam, x, b: total(
            np.log(sum(poisson.pmf(k, lam) * poisson.pmf(x - k, b) for k in range(x.max() + 1)))
        ),
        the_first,
    ),
    "The nests in the long grass": (
        lambda _, lam, x, d: total(
            np.log(poisson.pmf(k := np.arange(60), lam) @ binom.pmf(x, k[:, None], d))
        ),
        lambda lam: poisson.pmf(0, lam),
    ),
    "Is it the sample, or the room?": (
        lambda _, lam, room, on, off: total(poisson(lam + room).logpmf(on), poisson(room).logpmf(off)),
        the_first,
    ),
}


def loglik(model, values, data):
    if model.story.title in DIRECT:
        return DIRECT[model.story.title][0](model, *values, *data.values())
    law, of_the_data, _ = BY_LAW[model.story.title]
    return of_the_data(law(model, *values), *data.values())


def quantity(model, values):
    if model.story.title in DIRECT:
        return DIRECT[model.story.title][1](*values)
    law, _, of_the_law = BY_LAW[model.story.title]
    return of_the_law(law(model, *values))


def law_of(parameter, a, b):
    """Its prior, or its full conditional."""
    laws = {
        Rate: lambda: stats.gamma(a, scale=1 / b),
        Scale: lambda: stats.invgamma(a, scale=b),
        Share: lambda: stats.beta(a, b),
        Location: lambda: norm(a, b**0.5),
    }
    return laws[type(parameter)]()
