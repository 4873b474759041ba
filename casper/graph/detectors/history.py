"""The detector behind `casper scan --transactions`: a logistic model of a contract's own transfers."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from casper.families.folds import training_weights
from casper.graph.detectors.inputs import Inputs
from casper.graph.detectors.interface import Scorer, Training
from casper.graph.profile import profiles
from casper.graph.profile_model import ProfileModel

_INVERSE_PENALTY = 0.3


def history(inputs: Inputs) -> Scorer:
    rows = profiles(inputs.graph, inputs.addresses)
    return lambda training: fit_profile_model(rows, training).probabilities(rows)


def fit_profile_model(all_profiles: np.ndarray, training: Training) -> ProfileModel:
    rows = training.rows
    known, weights = all_profiles[rows], training_weights(training.families[rows])
    scaler, model = StandardScaler(), LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    model.fit(scaler.fit_transform(known), training.labels[rows], sample_weight=weights)
    slopes = model.coef_[0] / scaler.scale_
    bias = float(model.intercept_[0] - slopes @ scaler.mean_)
    return ProfileModel(known.min(0).tolist(), known.max(0).tolist(), slopes.tolist(), bias)
