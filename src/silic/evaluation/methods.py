"""The names of the methods, in the order in which they are shown."""

METHODS = {
    "largest_class": "Largest class",
    "zone_shares": "Home-zone shares",
    "svm": "SVM",
    "xgboost": "XGBoost",
    "catboost": "CatBoost",
    "survey": "Embedded model",
    "survey_no_reward": "Embedded model, no reward",
    "panel": "Panel model",
    "panel_no_reward": "Panel model, no reward",
    "llm_features": "LLM on features",
    "llm_diary": "LLM on diaries",
    "llm_plain": "IRL + inference",
    "llm_cot": "IRL + CoT",
    "llm_ccr": "IRL + CCR (SILIC)",
    "llm_panel": "LLM weighed on labels",
}
# The paper's table 3.
REWARD_VARIANTS = {
    "no_guidance": "Random start, gradient ascent",
    "llm_init": "LLM start, gradient ascent",
    "llm_updates": "Random start, LLM updates",
    "llm_init_and_updates": "LLM start, LLM updates",
}
