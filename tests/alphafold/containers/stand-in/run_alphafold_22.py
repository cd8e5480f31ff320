"""AlphaFold 2.2, as far as its flags go."""
import stand_in

stand_in.run(
    "_multimer_v2", "uniclust30_database_path", "run_relax", "num_multimer_predictions_per_model", "benchmark"
)
