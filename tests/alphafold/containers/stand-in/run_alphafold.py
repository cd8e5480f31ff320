"""AlphaFold 2.3.2, as far as its flags go."""
import stand_in

stand_in.run(
    "_multimer_v3",
    "uniref30_database_path",
    "models_to_relax",
    "num_multimer_predictions_per_model",
    "benchmark",
)
