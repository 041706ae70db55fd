package dev.dvt.cli.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One planned fault.
 *
 * @param model whose step it strikes; empty for a step of the run as a whole
 * @param moment from 0, as the step begins, to 1, when it has done its work and not yet said so
 * @param draw decides the rest: how long the fault lasts, and which database it strikes
 */
record Fault(int number, Kind kind, String step, String model, double moment, int draw) {
    enum Kind {
        KILL("kill -9 of a worker", 2),
        FREEZE("SIGSTOP, then SIGCONT", 2),
        DATABASE_RESTART("database restart", 4),
        COMMIT_LOST("cut, COMMIT never arrives", 2),
        COMMIT_UNANSWERED("cut, COMMIT has arrived", 2),
        COMMIT_LATE("cut, COMMIT arrives late", 2),
        TEMPORAL_RESTART("Temporal restart", 2),
        FULL_DISK("full disk", 2),
        EMBEDDED_KILL("kill -9 of dvt run", 2);

        final String label;

        /** Its part of all faults. */
        private final int share;

        Kind(String label, int share) {
            this.label = label;
            this.share = share;
        }

        boolean cutsCommit() {
            return this == COMMIT_LOST || this == COMMIT_UNANSWERED || this == COMMIT_LATE;
        }

        boolean stopsWorker() {
            return this == KILL || this == FREEZE;
        }

        private List<String> steps() {
            return cutsCommit() ? List.of("load", "transfer") : this == EMBEDDED_KILL ? MODEL_STEPS : STEPS;
        }
    }

    static final List<String> MODEL_STEPS =
            List.of("compile", "decompose", "extract", "ingest", "compute", "load", "transfer", "verify");

    static final List<String> STEPS = Stream.of(List.of("prepare"), MODEL_STEPS, List.of("finish"))
            .flatMap(List::stream)
            .toList();

    /** Each kind comes once before any comes twice, and strikes each of its steps before it strikes one again. */
    static List<Fault> plan(int count, Set<Kind> kinds, Random random) {
        List<Kind> order = new ArrayList<>();
        while (order.size() < count) {
            for (int pass = 0; pass < Kind.DATABASE_RESTART.share; pass++) {
                int dealt = pass;
                order.addAll(shuffled(
                        kinds.stream().filter(kind -> kind.share > dealt).toList(), random));
            }
        }
        Map<Kind, List<String>> unstruck = new EnumMap<>(Kind.class);
        List<Fault> faults = new ArrayList<>();
        for (Kind kind : order.subList(0, count)) {
            String step = unstruck.compute(
                            kind, (_, left) -> left == null || left.isEmpty() ? shuffled(kind.steps(), random) : left)
                    .removeLast();
            List<String> models = Shop.MODELS.stream()
                    .filter(model -> model.steps().contains(step))
                    .map(Shop.Model::name)
                    .toList();
            // A tenth of the faults fall on each edge of their step.
            double moment = Math.clamp(random.nextDouble(-0.125, 1.125), 0, 1);
            String model = models.isEmpty() ? "" : models.get(random.nextInt(models.size()));
            faults.add(new Fault(faults.size() + 1, kind, step, model, moment, random.nextInt(1 << 30)));
        }
        return faults;
    }

    private static <T> List<T> shuffled(List<T> items, Random random) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    /** Up to three seconds. */
    Duration duration() {
        return Duration.ofMillis(draw % 3000);
    }

    /** Strikes in another step than the planned one. */
    Fault in(String actualStep) {
        return new Fault(number, kind, actualStep, model, moment, draw);
    }

    @Override
    public String toString() {
        return "fault " + number + ": " + kind.label + ", in " + (step + " " + model).strip();
    }
}
