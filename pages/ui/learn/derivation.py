"""Where the update rule comes from, and its first use in the current run."""

import streamlit as st

from logit_lab.tutorial.runs import Trial
from logit_lab.tutorial.worked import first_update
from pages.ui.show import show_grid

_DERIVATION = r"""
**1. A score becomes a probability (the sigmoid).** Each row gets a score $z$, a weighted sum of
its columns plus a bias. The sigmoid squeezes any score into the range from 0 to 1, which we read
as the probability of class 1.

$$
z = w_1 x_1 + w_2 x_2 + b \qquad p = \frac{1}{1 + e^{-z}}
$$

**2. The score is the log-odds.** Solve that for $z$. The boundary is where $z = 0$: even odds.
One more unit of $x_1$ multiplies the odds by $e^{w_1}$.

$$
z = \ln \frac{p}{1 - p}
$$

**3. Good weights make the data likely (the likelihood).** The model gives a row's true class $y$
the probability $p$ if $y = 1$, and $1 - p$ if $y = 0$. The likelihood is the product of these over
all rows. Its logarithm peaks at the same weights, and is a sum.

$$
\ell = \sum \big[\, y \ln p + (1 - y) \ln (1 - p) \,\big]
$$

**4. Which way is up (the gradient).** A row's term changes with $p$ at the rate
$(y - p) / \big(p (1 - p)\big)$, $p$ changes with $z$ at the rate $p (1 - p)$, and $z$ changes with
$w_j$ at the rate $x_j$. Multiply the three, and what is left is each row's miss times its value.

$$
\frac{\partial \ell}{\partial w_j} = \sum (y - p) \, x_j
$$

**5. Take a step (the update).** Move every weight uphill by the learning rate $\eta$ times its
slope, and repeat. The hill has no false summits, so short enough steps lead to the top, if there
is one.

$$
w_j \leftarrow w_j + \eta \sum (y - p) \, x_j
$$

**6. Climbing and descending are one computation.** The cross-entropy, or log-loss, of $n$ rows is
$L = -\ell / n$: the same hill, upside down. Subtracting its slope is adding the averaged slope of
$\ell$, so gradient descent takes the very same steps.

$$
w_j - \eta \frac{\partial L}{\partial w_j} = w_j + \frac{\eta}{n} \sum (y - p) \, x_j
$$
"""


def show_mathematics(trial: Trial) -> None:
    """Draw the derivation and the worked update, both folded."""
    # Closed, they cost a redraw nothing.
    with st.expander("Where the rule comes from", key="learn-rule", on_change="rerun") as rule:
        if rule.open:
            st.markdown(_DERIVATION)
    title = "One update, worked with this run's numbers"
    with st.expander(title, key="learn-worked", on_change="rerun") as example:
        if example.open:
            run = trial.runs[0]
            worked = first_update(trial.surface, run)
            st.markdown(
                f"The first update of the {run.settings.solver} solver. The starting weights give "
                "each row a score, a probability and a miss. Each weight then moves by the misses "
                "times its own column, added up."
            )
            show_grid(worked.rows)
            show_grid(worked.weights)
