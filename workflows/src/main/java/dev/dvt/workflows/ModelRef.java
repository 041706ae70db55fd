package dev.dvt.workflows;

/**
 * One federated model within a run.
 *
 * @param id the model's unique id in dbt
 * @param round counts the times that the model has started again after another run overtook it
 */
public record ModelRef(RunRef run, String id, int round) {
    ModelRef nextRound() {
        return new ModelRef(run, id, round + 1);
    }
}
