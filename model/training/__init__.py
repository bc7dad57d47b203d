"""Labelled data, training, and the figures that a model is judged by. These are its public names."""

from model.training.calibration import at_threshold, calibration_error, trials
from model.training.corrections import corrected_notice
from model.training.data import Label, Notice, write_notices
from model.training.distant import align_table
from model.training.files import read_notices
from model.training.metrics import Report, score
from model.training.plan import Course, Plan
from model.training.relabelling import Correction
from model.training.runs import (
    calibrate_folder,
    distil_folder,
    open_training,
    read_training_data,
    schema_for,
    screen_folder,
)
from model.training.tables import read_table

__all__ = [
    "Correction",
    "Course",
    "Label",
    "Notice",
    "Plan",
    "Report",
    "align_table",
    "at_threshold",
    "calibrate_folder",
    "calibration_error",
    "corrected_notice",
    "distil_folder",
    "open_training",
    "read_notices",
    "read_table",
    "read_training_data",
    "schema_for",
    "score",
    "screen_folder",
    "trials",
    "write_notices",
]
