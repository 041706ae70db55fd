package dev.dvt.workflows;

/**
 * Names one attempt at a run. Payloads hold nothing but such references and small facts.
 *
 * @param store the store's location, as whoever started the run knows it
 * @param attempt 1, and one more for each {@code dvt retry}
 */
public record RunRef(String store, String project, String id, int attempt) {
    public String workflowId() {
        return project + "/" + id + (attempt == 1 ? "" : "/retry-" + (attempt - 1));
    }
}
