package dev.dvt.workflows;

import io.temporal.activity.Activity;
import io.temporal.client.ActivityCompletionException;
import io.temporal.failure.ApplicationFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Activities that only record their calls, and fail or hang where a test says. */
final class ScriptedActivities implements RunActivities, ModelActivities {
    private record Fault(String code, boolean retryable, AtomicInteger remaining) {}

    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<String> concluded = new CopyOnWriteArrayList<>();
    final CountDownLatch hangs = new CountDownLatch(1);
    final Map<Integer, RunPlan> pages = new HashMap<>();
    final CountDownLatch waits = new CountDownLatch(1);
    List<Integer> blockedByDbt = List.of();
    volatile String hanging = "";
    String awaitingHang = "";
    private final Map<String, Fault> faults = new HashMap<>();

    void fail(String call, String code, boolean retryable, int times) {
        faults.put(call, new Fault(code, retryable, new AtomicInteger(times)));
    }

    private void call(String step, ModelRef model) {
        String call = step + " " + model.id();
        calls.add(call);
        try {
            while (call.equals(hanging) || (call.equals(awaitingHang) && hangs.getCount() > 0)) {
                if (call.equals(hanging)) {
                    hangs.countDown();
                }
                Activity.getExecutionContext().heartbeat(0);
                LockSupport.parkNanos(10_000_000);
            }
        } catch (ActivityCompletionException cancelled) {
            calls.add("stopped " + call);
            throw cancelled;
        }
        Fault fault = faults.get(call);
        if (fault != null && fault.remaining().getAndDecrement() > 0) {
            throw ApplicationFailure.newBuilder()
                    .setType(fault.code())
                    .setMessage("scripted")
                    .setNonRetryable(!fault.retryable())
                    .build();
        }
    }

    @Override
    public boolean compile(ModelRef model) {
        call("compile", model);
        return true;
    }

    @Override
    public void ingest(ModelRef model) {
        call("ingest", model);
    }

    @Override
    public void compute(ModelRef model) {
        call("compute", model);
    }

    @Override
    public void load(ModelRef model) {
        call("load", model);
    }

    @Override
    public void extract(ModelRef model, int input) {
        call("extract", model);
    }

    @Override
    public Route decompose(ModelRef model) {
        call("decompose", model);
        return new Route(
                model.id().startsWith("direct"),
                "",
                List.of(new Input(0, "x", List.of(), false), new Input(1, "y", List.of(), false)),
                "target");
    }

    @Override
    public boolean transfer(ModelRef model) {
        call("transfer", model);
        return !model.id().endsWith("falls-back");
    }

    @Override
    public long verify(ModelRef model) {
        call("verify", model);
        return 1;
    }

    @Override
    public void recordFailure(ModelRef model, String code, String message) {
        calls.add("failed " + model.id() + " " + code);
    }

    @Override
    public RunPlan prepare(RunRef run, int from) {
        return pages.get(from);
    }

    @Override
    public void reportWaiting(ModelRef model) {
        waits.countDown();
    }

    @Override
    public List<String> conclude(RunRef run, int exitCode, boolean cancelled) {
        concluded.add(exitCode + (cancelled ? " cancelled" : ""));
        return List.of();
    }

    @Override
    public int runPlain(RunRef run) {
        calls.add("dbt");
        return 0;
    }

    @Override
    public boolean runStartHooks(RunRef run) {
        return true;
    }

    @Override
    public List<Integer> runStandard(RunRef run, List<Integer> nodes) {
        calls.add("dbt " + nodes);
        return blockedByDbt;
    }

    @Override
    public int finish(RunRef run, boolean cancelled) {
        calls.add("finish " + cancelled);
        return 0;
    }
}
