"""The methods that split or merge, against cases worked from their definitions."""

import numpy as np
import pytest
from transcribing import assert_palette_is, palette_set, row_of, rows_of

from pictures import noise


def reds(counts):
    return row_of({(red, 0, 0): count for red, count in counts.items()})


def red_levels(image, colors, method, **options):
    return sorted(color[0] for color in palette_set(image, colors, method, **options))


def test_popularity_takes_the_means_of_the_fullest_bins():
    image = reds({0: 3, 12: 3, 16: 5, 100: 4, 250: 1})
    assert red_levels(image, 2, "popularity") == [6, 16]
    assert red_levels(image, 2, "popularity", histogram_bits=8) == [16, 100]


def test_median_cut_halves_the_population_and_not_the_error():
    assert red_levels(reds({0: 10, 16: 9, 216: 1}), 2, "median-cut") == [0, 36]


def test_median_cut_splits_the_fullest_box_on_its_longest_side():
    image = row_of({(0, 0, 0): 4, (8, 0, 24): 2, (0, 0, 24): 2, (160, 0, 0): 3, (240, 0, 0): 3})
    # Red is cut after 8, which holds the median; the fuller, smaller box is then cut in blue.
    assert palette_set(image, 3, "median-cut") == {(0, 0, 0), (4, 0, 24), (200, 0, 0)}


def test_octree_merges_the_deepest_nodes_first_however_full():
    assert red_levels(reds({0: 50, 2: 50, 128: 1, 192: 1}), 3, "octree") == [1, 128, 192]


def test_octree_merges_the_emptiest_node_of_a_level():
    assert red_levels(reds({0: 9, 32: 9, 128: 1, 160: 1}), 3, "octree") == [0, 32, 144]


def test_octree_does_not_merge_across_a_boundary():
    assert red_levels(reds({1: 1, 127: 1, 128: 1}), 2, "octree") == [64, 128]


@pytest.mark.parametrize("colors", [2, 5, 9, 100])
def test_octree_leaves_exactly_the_count(colors):
    assert len(palette_set(noise(40, 40), colors, "octree")) == colors


def error(pixels):
    return ((pixels - pixels.mean(0)) ** 2).sum()


def split_worst(pixels, colors, lower_side, cell=1):
    clusters = [pixels]
    while len(clusters) < colors:
        errors = [error(c) if np.ptp(c // cell, axis=0).any() else -1 for c in clusters]
        worst = clusters.pop(np.argmax(errors))
        side = lower_side(worst)
        clusters += [worst[side], worst[~side]]
    return [cluster.mean(0) for cluster in clusters]


def test_wu_cuts_where_the_two_errors_sum_to_least(thumbnail):
    def best_cut(box):
        cuts = [axis <= last for axis in (box // 8).T for last in np.unique(axis)[:-1]]
        return min(cuts, key=lambda side: error(box[side]) + error(box[~side]))

    assert_palette_is(split_worst(rows_of(thumbnail), 30, best_cut, 8), thumbnail, 30, "wu")


def test_cheng_cuts_across_the_line_to_the_farthest_colour(thumbnail):
    def below_mean_projection(cluster):
        offsets = cluster - cluster.mean(0)
        projections = cluster @ offsets[(offsets**2).sum(1).argmax()]
        return projections <= projections.mean()

    centres = split_worst(rows_of(thumbnail), 30, below_mean_projection)
    assert_palette_is(centres, thumbnail, 30, "cheng")
