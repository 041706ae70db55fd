package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.cli.DvtProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs the project again and again, each time over changed sources and under a few faults, and checks every run. */
final class Soak {
    private static final int FAULTS_IN_A_RUN = 8;
    private static final int MAX_ATTEMPTS = 12;
    private static final int MAX_PROBLEMS = 10;
    private static final int MAX_IDLE_RUNS = 5;

    /** A worker lets go of a run that it has not seen end after half a minute. */
    private static final Duration TIDYING = Duration.ofSeconds(90);

    /**
     * The errors that may end an attempt: a full disk, as DVT or dbt meets it, and a server that is down at a model's
     * first contact. Every other fault must pass with no {@code dvt retry}.
     */
    private static final Map<Fault.Kind, Set<String>> EXCUSED = Map.of(
            Fault.Kind.FULL_DISK, Set.of("DVT900", "DVT013", "DVT014"),
            Fault.Kind.DATABASE_RESTART, Set.of("DVT101"));

    private final Site site;
    private final Shop shop;
    private final Saboteur saboteur;
    private final Report report;
    private Map<String, List<String>> published = Map.of();

    Soak(Site site, Shop shop, Saboteur saboteur, Report report) {
        this.site = site;
        this.shop = shop;
        this.saboteur = saboteur;
        this.report = report;
    }

    void strikeAll(List<Fault> plan) throws Exception {
        List<Fault> waiting = new ArrayList<>(plan);
        for (int idleRuns = 0; !waiting.isEmpty(); ) {
            assertThat(idleRuns).as("the steps of these come by: %s", waiting).isLessThan(MAX_IDLE_RUNS);
            boolean embedded = waiting.getFirst().kind() == Fault.Kind.EMBEDDED_KILL;
            List<Fault> kills = waiting.stream()
                    .filter(fault -> embedded && fault.kind() == Fault.Kind.EMBEDDED_KILL)
                    .limit(2)
                    .toList();
            List<Fault> others = waiting.stream()
                    .filter(fault -> !embedded && fault.kind() != Fault.Kind.EMBEDDED_KILL)
                    .limit(FAULTS_IN_A_RUN)
                    .toList();
            saboteur.hold(others);
            checkedRun(embedded ? "run" : "submit", new ArrayDeque<>(kills));
            Set<Integer> struck = report.struck().stream().map(Fault::number).collect(Collectors.toSet());
            idleRuns = waiting.removeIf(fault -> struck.contains(fault.number())) ? 0 : idleRuns + 1;
        }
        site.leaks.searchHistories(site.temporal.address(), saboteur.workflows());
        requireNone("Files", () -> site.strayFiles(2));
    }

    private void checkedRun(String verb, Deque<Fault> kills) throws Exception {
        shop.changeSources();
        report.runs.increment();
        report.note("run " + report.runs + ": dvt " + verb);
        try (Readers _ = new Readers(shop, published, report)) {
            boolean succeeded = attempt(verb, kills.poll());
            for (int attempts = 1; !succeeded; attempts++) {
                assertThat(attempts).as("the run succeeds in the end").isLessThan(MAX_ATTEMPTS);
                assertThat(report.problems()).as("it is worth going on").hasSizeLessThan(MAX_PROBLEMS);
                report.retries.increment();
                succeeded = attempt("retry", kills.poll());
            }
            requireNone("Tables", shop::strayTables);
        }
        published = shop.expected();
        for (Shop.Model model : Shop.MODELS) {
            assertThat(shop.landed(model)).as(model.name()).isEqualTo(published.get(model.name()));
        }
    }

    private boolean attempt(String verb, Fault kill) throws Exception {
        int earlier = report.struck().size();
        Files.deleteIfExists(log());
        DvtProcess process = site.dvt(site.temporal.address(), verb);
        boolean killed = kill != null && killInStep(process, kill);
        DvtProcess.Result result = site.await("run-" + report.runs + "-" + verb, process);
        saboteur.awaitMended();
        if (killed) {
            List<String> steps = Shop.model(kill.model()).steps();
            int ended = stepsEnded(kill.model());
            if (ended < steps.size()) {
                report.struck(kill.in(steps.get(ended)));
            }
        } else if (result.exitCode() != 0) {
            judgeFailure(
                    result.output(),
                    report.struck().stream().skip(earlier).map(Fault::kind).toList());
        }
        return result.exitCode() == 0;
    }

    private void judgeFailure(String output, List<Fault.Kind> struck) {
        Set<String> codes = Pattern.compile("(?<=Error )DVT\\d+")
                .matcher(output)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        Set<String> excused = struck.stream()
                .flatMap(kind -> EXCUSED.getOrDefault(kind, Set.of()).stream())
                .collect(Collectors.toSet());
        report.note("the attempt failed with " + codes);
        if (codes.isEmpty() || !excused.containsAll(codes)) {
            report.problem("An attempt failed in a way that its faults do not explain:\n" + output);
        }
    }

    /** An embedded run has no tap, but logs the end of each step. Returns false if the run ended first. */
    private boolean killInStep(DvtProcess process, Fault fault) throws Exception {
        int before = Shop.model(fault.model()).steps().indexOf(fault.step());
        Site.until(
                "the step begins",
                Duration.ofMillis(5),
                () -> !process.isAlive()
                        || (logged().contains(" on-run-start ") && stepsEnded(fault.model()) >= before));
        Thread.sleep((long) (fault.moment() * 50));
        boolean alive = process.isAlive();
        process.kill();
        return alive;
    }

    private int stepsEnded(String model) throws IOException {
        return (int) logged().lines()
                .filter(line -> line.contains("model.shop." + model + ": ") && line.endsWith(" ms"))
                .count();
    }

    private String logged() throws IOException {
        return Files.exists(log()) ? Files.readString(log()) : "";
    }

    private Path log() {
        return site.project.resolve("logs/dvt.log");
    }

    /** Gives a worker that has just woken the time to clean up after itself. */
    private void requireNone(String what, Supplier<List<?>> strays) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIDYING);
        for (List<?> left = strays.get(); !left.isEmpty(); left = strays.get()) {
            if (Instant.now().isAfter(deadline)) {
                report.problem(what + " are left: " + left);
                return;
            }
            Thread.sleep(250);
        }
    }
}
