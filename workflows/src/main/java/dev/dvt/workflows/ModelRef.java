package dev.dvt.workflows;

/**
 * Names a model's place in the store. Payloads hold nothing but such references and small facts.
 *
 * @param id the model's unique id in dbt
 * @param round counts the times that the model has started again after another run overtook it
 */
public record ModelRef(String run, String id, int round) {
    ModelRef nextRound() {
        return new ModelRef(run, id, round + 1);
    }
}
