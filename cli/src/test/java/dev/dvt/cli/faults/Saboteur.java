package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.cli.faults.TemporalTap.Task;
import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingServer;
import io.temporal.api.common.v1.WorkflowExecution;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Strikes the faults that it holds when their steps come by, and mends each again. Faults on different things overlap. */
final class Saboteur {
    /** A step whose worker was stopped. */
    private record Orphan(Task task, Fault.Kind kind, long since, CompletableFuture<Void> resumed) {}

    /** A fault that is aimed at a running step. */
    private record Aim(CountDownLatch due, CompletableFuture<Void> mayReport) {}

    private final Site site;
    private final Report report;
    private final List<Fault> hand = new ArrayList<>();

    /** The things that a fault has broken, or is about to. */
    private final Set<String> broken = new HashSet<>();

    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final List<Orphan> orphans = new CopyOnWriteArrayList<>();
    private final Map<Task, Aim> aims = new ConcurrentHashMap<>();
    private final Map<Task, Long> arrivals = new ConcurrentHashMap<>();
    private final Map<String, Long> lastNanosOfStep = new ConcurrentHashMap<>();
    private final Set<WorkflowExecution> workflows = ConcurrentHashMap.newKeySet();
    private volatile Worker frozen;

    Saboteur(Site site, Report report) {
        this.site = site;
        this.report = report;
    }

    /** Starts a worker. The caller closes it. */
    Worker newWorker() throws IOException {
        workers.add(new Worker(site, worker -> new TemporalTap.Listener() {
            @Override
            public void arrives(Task task) {
                arrived(worker, task);
            }

            @Override
            public void reports(Task task) {
                reported(task);
            }
        }));
        return workers.getLast();
    }

    Set<WorkflowExecution> workflows() {
        return Set.copyOf(workflows);
    }

    /** Replaces those that have not struck. */
    synchronized void hold(List<Fault> faults) {
        hand.clear();
        hand.addAll(faults);
    }

    /** For {@link CommitCutter}, which strikes the fault that this gives. */
    synchronized Optional<Fault> cutFor(String model) {
        Optional<Fault> cut =
                take(fault -> fault.kind().cutsCommit() && fault.model().equals(model));
        cut.ifPresent(report::struck);
        return cut;
    }

    /** Call when a command has ended, since its steps will not resume any more. */
    void awaitMended() throws Exception {
        Site.until("every fault is mended", Duration.ofMillis(50), () -> {
            orphans.forEach(orphan -> orphan.resumed().complete(null));
            return isMended();
        });
        orphans.clear();
        workers.forEach(worker -> worker.tap.takeRunning());
        assertThat(workers).as("no worker dies by itself").allMatch(Worker::isAlive);
    }

    private synchronized boolean isMended() {
        return broken.isEmpty();
    }

    private Optional<Fault> take(Predicate<Fault> suits) {
        Optional<Fault> first = hand.stream().filter(suits).findFirst();
        first.ifPresent(hand::remove);
        return first;
    }

    private synchronized Optional<Fault> faultFor(Task task) {
        return take(fault -> !fault.kind().cutsCommit()
                && fault.step().equals(task.step())
                && fault.model().equals(task.model())
                && broken.add(victim(fault)));
    }

    private synchronized void mended(Fault fault) {
        broken.remove(victim(fault));
    }

    /** One worker is stopped at a time, so that the other can take over. */
    private static String victim(Fault fault) {
        return fault.kind().stopsWorker()
                ? "a worker"
                : fault.kind() == Fault.Kind.DATABASE_RESTART
                        ? database(fault).name()
                        : fault.kind().name();
    }

    private static Shop.Database database(Fault fault) {
        boolean needsTarget = List.of("load", "verify").contains(fault.step());
        Shop.Database drawn = fault.draw() % 2 == 0 ? Shop.Database.POSTGRES : Shop.Database.MARIA;
        return needsTarget ? Shop.model(fault.model()).target() : drawn;
    }

    private void arrived(Worker worker, Task task) {
        workflows.add(task.workflow());
        arrivals.put(task, System.nanoTime());
        for (Orphan orphan : orphans) {
            // A frozen worker's open polls still take steps.
            if (task.repeats(orphan.task())
                    && worker != frozen
                    && orphan.resumed().complete(null)) {
                report.resumed(orphan.kind(), Duration.ofNanos(System.nanoTime() - orphan.since()));
            }
        }
        faultFor(task).ifPresent(fault -> aim(fault, worker, task));
    }

    private void aim(Fault fault, Worker worker, Task task) {
        Aim aim = new Aim(new CountDownLatch(1), new CompletableFuture<>());
        aims.put(task, aim);
        long delay = fault.moment() == 1
                ? Long.MAX_VALUE
                : (long) (fault.moment() * lastNanosOfStep.getOrDefault(task.step(), 100_000_000L));
        CompletableFuture<Void> struck = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                // A step that is lost never reports, and is struck while Temporal still waits for it.
                boolean _ = aim.due().await(Math.min(delay, TimeUnit.SECONDS.toNanos(5)), TimeUnit.NANOSECONDS);
                strike(fault, worker, () -> {
                    report.struck(fault);
                    struck.complete(null);
                    if (!fault.kind().stopsWorker()) {
                        aim.mayReport().complete(null);
                    }
                });
            } catch (Exception | AssertionError failure) {
                report.problem("Cannot strike or mend " + fault + ": " + failure + ", caused by " + failure.getCause());
            } finally {
                struck.complete(null);
                aim.mayReport().complete(null);
                mended(fault);
            }
        });
        if (delay == 0) {
            struck.join();
        }
    }

    private void reported(Task task) {
        Aim aim = aims.remove(task);
        Long arrival = arrivals.remove(task);
        if (aim != null) {
            aim.due().countDown();
            aim.mayReport().join();
        } else if (arrival != null) {
            lastNanosOfStep.put(task.step(), System.nanoTime() - arrival);
        }
    }

    /** Breaks something, says so, and returns when it works again. */
    private void strike(Fault fault, Worker worker, Runnable struck) throws Exception {
        switch (fault.kind()) {
            case KILL -> {
                worker.kill();
                orphan(worker, fault.kind());
                struck.run();
                worker.restart();
            }
            case FREEZE -> {
                worker.signal("STOP");
                frozen = worker;
                List<Orphan> steps = orphan(worker, fault.kind());
                struck.run();
                site.leaks.searchFiles();
                steps.forEach(step -> step.resumed().join());
                Thread.sleep(fault.duration());
                frozen = null;
                worker.signal("CONT");
            }
            case DATABASE_RESTART -> {
                TestingServer server =
                        database(fault) == Shop.Database.POSTGRES ? TestingPostgres.SERVER : TestingMariaDb.SERVER;
                server.crash();
                struck.run();
                Thread.sleep(fault.duration());
                server.restart();
            }
            case TEMPORAL_RESTART -> {
                site.temporal.close();
                workers.forEach(each -> each.tap.close());
                struck.run();
                Thread.sleep(fault.duration());
                site.temporal.start();
                for (Worker each : workers) {
                    each.tap.open();
                }
            }
            case FULL_DISK -> {
                site.disk.fill(fault.draw() % 2 == 0 ? 0 : fault.draw() % (64 << 10));
                struck.run();
                Thread.sleep(fault.duration().plusSeconds(1));
                site.disk.free();
            }
            default -> throw new IllegalArgumentException(fault.toString());
        }
    }

    private List<Orphan> orphan(Worker worker, Fault.Kind kind) {
        List<Orphan> steps = worker.tap.takeRunning().stream()
                .map(task -> new Orphan(task, kind, System.nanoTime(), new CompletableFuture<>()))
                .toList();
        orphans.addAll(steps);
        return steps;
    }
}
