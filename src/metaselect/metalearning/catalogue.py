"""List the meta-learners that a config can name, by import path so that none is imported."""

_OWN = "metaselect.metalearning.learners"

META_LEARNERS: dict[str, str] = {
    "single_best": f"{_OWN}.single_best.SingleBest",
    "average_rank": f"{_OWN}.average_rank.AverageRank",
    "rules": f"{_OWN}.rules.ApplicabilityRules",
    "linear": f"{_OWN}.linear.Linear",
    "tree": f"{_OWN}.tree.RankingTree",
    "nearest": f"{_OWN}.nearest.Nearest",
    "nearest_cluster": "metaselect.metalearning.clusters.learner.NearestCluster",
    "forest": f"{_OWN}.forest.RankingForest",
    "pairwise": f"{_OWN}.pairwise.Pairwise",
    "gaussian_process": f"{_OWN}.gaussian_process.GaussianProcess",
}

DEFAULT = "gaussian_process"
