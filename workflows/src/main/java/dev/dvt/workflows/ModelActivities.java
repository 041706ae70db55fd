package dev.dvt.workflows;

import io.temporal.activity.ActivityInterface;
import java.util.List;
import java.util.Objects;

/** The steps of a federated model. Each may be repeated, on any worker. */
@ActivityInterface
public interface ModelActivities {
    /**
     * One input that the standard pipeline extracts.
     *
     * @param awaited the positions of those that are extracted before it, as it needs their join keys or their rows
     * @param copied whether the direct path needs it too, as it is copied to the engine that computes
     */
    record Input(int position, String label, List<Integer> awaited, boolean copied) {
        public Input {
            awaited = Objects.requireNonNullElse(awaited, List.of());
        }
    }

    /** @param whyNotDirect empty for the direct path */
    record Route(boolean direct, String whyNotDirect, List<Input> inputs, String target) {}

    /** Returns false if nothing is left to do, as for a test that has gated its model. */
    boolean compile(ModelRef model);

    Route decompose(ModelRef model);

    /** The direct path. Returns false if it failed before publishing, so that the standard pipeline must be taken. */
    boolean transfer(ModelRef model);

    void extract(ModelRef model, int input);

    void ingest(ModelRef model);

    void compute(ModelRef model);

    void load(ModelRef model);

    /** Reads the table back, and records the model's success. Returns how many rows landed. */
    long verify(ModelRef model);

    /** Records the failure that ended the model, once no retry is left. */
    void recordFailure(ModelRef model, String code, String message);
}
