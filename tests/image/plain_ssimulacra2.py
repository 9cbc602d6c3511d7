"""SSIMULACRA2 2.1 as its authors define it, on whole planes of doubles."""

import numpy as np
from scipy.ndimage import correlate1d

# A line for each channel and scale: the means of three maps, then their 4-norms.
WEIGHTS = np.loadtxt(
    """
    0 0.00073766067 0 0 0.00077934817 0
    0 0.00043711557 0 1.1041726 0.00066284834 0.00015231633
    0 0.0016406437 0 1.8422456 11.441173 0
    0.00079891094 0.00017681644 0 1.8787595 10.94907 0
    0.0007289347 0.96779371 0 0.00014003424 0.9981767 0.00031949756
    0.00045509921 0 0 0.0013648766 0 0
    0 0 0 7.4668903 0 17.445834
    0.00062356016 0 0 6.6836781 0.00037724408 1.0278899
    225.20515 0 0 19.213238 0.0011401525 0.0012377556
    176.39318 0 0 24.43301 0.28520803 0.00044854369
    0 0 0 34.779063 44.835625 0
    0 0 0 0 0 0
    0 0.00086805566 0 0 0 0
    0 0.00053131919 0 0.00016533814 0 0
    0 0 0 0.00041791718 0.0017290828 0
    0.0020827006 0 0 8.8269828 23.192433 0
    95.10805 0.9863978 0.98343828 0.0012286405 171.26673 0.98078589
    0 0 0 0.00051300646 0 0.00010854058
    """.splitlines()
).ravel()
TO_CONES = np.array(
    [
        [0.30, 0.622, 0.078],
        [0.23, 0.692, 0.078],
        [0.24342268924548, 0.20476744424497, 0.55180986650955],
    ]
)
CONE_BIAS = 0.0037930732552754493


def blur_taps(sigma=1.5):
    """The impulse response of Charalampidis's recursive Gaussian (2016): three cosines."""
    radius = round(3.2795 * sigma + 0.2546)
    omega = np.array([1, 3, 5]) * np.pi / (2 * radius)
    p = np.array([1, -1, 1]) / np.tan(omega / 2)
    r = np.array([1, -1, 1]) * p**2 / np.sin(omega)
    rho = np.exp(-((sigma * omega) ** 2) / 2) / radius
    d13, d35, d51 = (p[i] * r[j] - r[i] * p[j] for i, j in [(0, 1), (1, 2), (2, 0)])
    zeta = np.array([d35 / d13, d51 / d13, 1])
    beta = np.linalg.solve([p, r, zeta], [1, radius**2 - sigma**2, zeta @ rho])
    return np.cos(np.outer(np.arange(1 - radius, radius), omega)) @ beta


def blur(planes):
    for axis in (0, 1):
        planes = correlate1d(planes, blur_taps(), axis, mode="constant")
    return planes


def light(pixels, background):
    levels = np.atleast_3d(pixels) / 255
    if levels.shape[2] % 2 == 0:
        levels = background + levels[..., -1:] * (levels[..., :-1] - background)
    levels = levels * np.ones(3)
    return np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)


def halved(planes):
    planes = np.pad(planes, [(0, len(planes) % 2), (0, planes.shape[1] % 2), (0, 0)], "edge")
    return (planes[::2, ::2] + planes[1::2, ::2] + planes[::2, 1::2] + planes[1::2, 1::2]) / 4


def xyb(rgb):
    cones = np.cbrt(rgb @ TO_CONES.T + CONE_BIAS) - np.cbrt(CONE_BIAS)
    long, medium, short = np.moveaxis(cones, 2, 0)
    y = (long + medium) / 2
    return np.dstack([7 * (long - medium) + 0.42, y + 0.01, short - y + 0.55])


def norms(a, b):
    """For each channel, the six figures of one scale."""
    mean_a, mean_b = blur(a), blur(b)
    variances = blur(a * a) - mean_a**2 + blur(b * b) - mean_b**2
    covariance = blur(a * b) - mean_a * mean_b
    ssim = (1 - (mean_a - mean_b) ** 2) * (2 * covariance + 0.0009) / (variances + 0.0009)
    edges = (1 + abs(b - mean_b)) / (1 + abs(a - mean_a)) - 1
    maps = np.maximum([1 - ssim, edges, -edges], 0)
    return np.vstack([maps.mean((1, 2)), (maps**4).mean((1, 2)) ** 0.25]).T


def score_over(original, shown, background):
    a, b = light(original, background), light(shown, background)
    scales = [norms(xyb(a), xyb(b))]
    while len(scales) < 6 and min(a.shape[:2]) >= 8:
        a, b = halved(a), halved(b)
        scales.append(norms(xyb(a), xyb(b)))
    figures = np.stack(scales, axis=1).ravel()
    error = 0.9562382616834844 * figures @ WEIGHTS[: len(figures)]
    error = np.polyval([6.248496625763138e-5, -0.020884521182843837, 2.326765642916932, 0], error)
    return 100 - 10 * error**0.6276336467831387


def plain_ssimulacra2(original, shown):
    has_alpha = np.atleast_3d(original).shape[2] % 2 == 0
    return min(score_over(original, shown, grey) for grey in ([0.1, 0.9] if has_alpha else [0.5]))
