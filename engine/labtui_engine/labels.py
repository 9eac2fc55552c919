"""What the columns of tables are called, in the field's words."""

LABELS = {
    "d_prime": "d'",
    "meta_d": "meta-d'",
    "m_ratio": "M-ratio",
    "n_flagged": "flagged",
    "n_trials": "trials",
    "roc_area": "ROC area",
    "accuracy_own_cut": "accuracy",
    "d_prime_own_cut": "d' own cut",
    "criterion": "c",
    "m_diff": "M-diff",
    "confidence_gap": "gap",
    "false_alarm_rate": "type-2 false alarms",
    "hit_rate": "type-2 hits",
    "opt_out": "opt-outs",
    "on_correct": "correct",
    "on_error": "errors",
    "confidence_logit": "confidence logit",
    "false_alarms": "false alarms",
    "s1_contrast": "contrast of S1",
    "s2_contrast": "contrast of S2",
    "pc1": "PC1",
    "pc2": "PC2",
    "pc1_size": "size of PC1",
    "r2": "R2",
    "p_anova": "p of F",
    "type_2_d_prime": "type-2 d'",
    "high_correct": "high, right",
    "high_wrong": "high, wrong",
    "low_correct": "low, right",
    "low_wrong": "low, wrong",
    "correct_rejections": "correct rejections",
    "deck_score": "good decks",
    "low_score": "low awareness",
    "high_score": "high awareness",
    "bias_index": "bias index",
}
_FORMS = {"s1": '{} "S1"', "s2": '{} "S2"', "ratio": "over ideal", "diff": "less ideal"}
_FORMS |= {"expected": "{} expected", "r2": "R2 for {}", "shown": "{} as run"}


def label(column: str) -> str:
    stem, _, form = column.rpartition("_")
    if column not in LABELS and stem and form in _FORMS:
        return _FORMS[form].format(label(stem))
    return LABELS.get(column, column)
