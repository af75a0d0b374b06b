"""Adam and its schedule. With weight decay it is AdamW."""

import math

import numpy as np

from ..recipes import Recipe
from .kernels import constant
from .parameters import Array, Parameters


def learning_rate(recipe: Recipe, step: int) -> float:
    config, warm_up = recipe.config, min(recipe.warm_up, recipe.config.num_steps // 10)
    if step < warm_up:
        return config.learning_rate * (step + 1) / warm_up
    done = (step - warm_up) / (config.num_steps - warm_up)
    left = (1 + math.cos(math.pi * done)) / 2 if config.cosine_decay else 1 - done
    return config.learning_rate * (left + (1 - left) * recipe.last_rate_share)


class Adam:
    def __init__(self, parameters: Parameters, recipe: Recipe) -> None:
        self.parameters, self.recipe, self.steps = parameters, recipe, 0
        self.matrices = parameters.matrices
        self.betas = [constant(beta, parameters.data.dtype) for beta in recipe.config.betas]
        # Running sums, not means: their constant factors are applied once, as scalars.
        self.m, self.v, self.scratch = np.zeros((3, len(parameters.data)), parameters.data.dtype)

    def step(self) -> None:
        """Moves every weight. Clipping shortens `parameters.grad` in place."""
        recipe, grad = self.recipe, self.parameters.grad
        rate = learning_rate(recipe, self.steps)
        self.steps += 1
        if recipe.clip and (length := math.sqrt(grad.dot(grad))) > recipe.clip:
            grad *= recipe.clip / length
        if recipe.weight_decay:
            self.matrices *= 1 - rate * recipe.weight_decay
        self._add_to_sums(grad)
        self.parameters.data -= self._move(rate)

    def _add_to_sums(self, grad: Array) -> None:
        """m = beta1 × m + grad, and v = beta2 × v + grad²"""
        beta1, beta2 = self.betas
        self.m *= beta1
        self.m += grad
        self.v *= beta2
        self.v += np.square(grad, out=self.scratch)

    def _move(self, rate: float) -> Array:
        """rate × mean of grad / (√(mean of grad²) + 1e-8), where the means are m and v, scaled"""
        beta1, beta2 = self.recipe.config.betas
        m_scale = (1 - beta1) / (1 - beta1**self.steps)
        root_v_scale = math.sqrt((1 - beta2) / (1 - beta2**self.steps))
        move: Array = np.sqrt(self.v, out=self.scratch)
        move += 1e-8 / root_v_scale
        np.divide(self.m, move, out=move)
        move *= rate * m_scale / root_v_scale
        return move
