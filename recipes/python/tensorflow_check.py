"""tensorflow-check: tests each device in turn. It does without Keras, which differs between versions."""
from __future__ import annotations

import argparse

import numpy as np
import tensorflow as tf

import checking


def granted(gpus: int) -> dict[str, str]:
    """The model of each device, by its name. Fails unless TensorFlow sees exactly so many GPUs."""
    seen = tf.config.list_physical_devices("GPU")
    checking.require_gpus(f"TensorFlow {tf.__version__}", len(seen), gpus, tf.test.is_built_with_gpu_support())
    details = [tf.config.experimental.get_device_details(gpu) for gpu in seen]
    models = {f"GPU:{index}": known.get("device_name") or "GPU" for index, known in enumerate(details)}
    return models or {"CPU:0": "CPU"}


def multiply(device: str, size: int) -> tuple[float, float]:
    """The error against double precision on the CPU, and the TFLOP/s."""
    random = np.random.default_rng(0)
    left, right = random.standard_normal((2, size, size), dtype=np.float32)
    a, b = tf.identity(left), tf.identity(right)
    product = tf.matmul(a, b)
    checking.require_on(device, product.device)
    rows = slice(None, None, size // checking.CHECKED_ROWS)
    expected = left[rows].astype(np.float64) @ right.astype(np.float64)
    error = float(np.abs(product.numpy()[rows] - expected).max() / np.abs(expected).max())
    # A device works in order, so a number from it comes after all that was queued.
    seconds = checking.seconds_per_call(lambda: tf.matmul(a, b), lambda: tf.reduce_sum(a[0]).numpy())
    return error, 2 * size**3 / seconds / 1e12


def train(device: str) -> tuple[float, float]:
    """The first and the last loss of a small network that learns a random function."""
    inputs = tf.random.normal((512, 16))
    targets = tf.tanh(inputs @ tf.random.normal((16, 1)))
    weights = [tf.Variable(tf.random.normal(shape, stddev=0.1)) for shape in ((16, 64), (64, 1))]
    losses = []
    for _ in range(checking.TRAINING_STEPS):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.nn.relu(inputs @ weights[0]) @ weights[1] - targets))
        for weight, gradient in zip(weights, tape.gradient(loss, weights)):
            weight.assign_sub(0.05 * gradient)
        losses.append(float(loss))
    checking.require_on(device, loss.device)
    return losses[0], losses[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", type=int)
    parser.add_argument("size", type=int, nargs="?")
    options = parser.parse_args()
    tf.config.set_soft_device_placement(False)  # or it would quietly use the CPU
    tf.config.experimental.enable_tensor_float_32_execution(False)
    tf.random.set_seed(0)

    size = checking.matrix_size(options.size, options.gpus)
    findings = []
    for device, model in granted(options.gpus).items():
        with tf.device(device):
            findings.append(checking.Findings(device, model, *multiply(device, size), *train(device)))
        print(findings[-1], flush=True)
        checking.require_sound(findings[-1])
    checking.report(tf.__version__, options.gpus, findings)


if __name__ == "__main__":
    main()
