package dev.dvt.project;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives each node that DVT runs its SQL, from the cache or from dbt at the node's turn. Thread-safe. */
final class Compiler {
    /** @param switched what {@code is_incremental()} gives or, for a test, whether failures are stored by flag */
    private record Job(Resource node, boolean switched) {
        String key() {
            return DuckDialect.key(node.id(), switched);
        }
    }

    /** Long enough for models whose turn came at the same moment to share a process. */
    private static final Duration GATHERING = Duration.ofMillis(40);

    private static final String NEEDS_ROWS = "dvt_needs_rows_";
    private static final Pattern MARKER = Pattern.compile("Error: " + NEEDS_ROWS + "([0-9a-f]{8})");

    private final Workspace workspace;
    private final Digest digest;
    private final Map<String, HookStandIn> standIns;
    private final List<Job> expected = new ArrayList<>();
    private final MirrorInputs inputs;
    private final Deferral deferral;
    private final DbtListener listener;
    private final Map<String, Job> waiting = new ConcurrentHashMap<>();
    private final Map<String, String> compiled = new ConcurrentHashMap<>();
    private final Map<String, DvtException> failures = new ConcurrentHashMap<>();
    private final ReentrantLock turn = new ReentrantLock();

    /** By {@link InputNames#key}, guarded by the turn. A run reads each input's rows for its macros at most once. */
    private final Map<String, String> fetched = new HashMap<>();

    /** @param nodes those that are likely to be asked for, so that one process compiles all that are pure */
    Compiler(
            Workspace workspace, Selection selection, List<Resource> nodes, MirrorInputs inputs, DbtListener listener) {
        this.workspace = workspace;
        this.digest = selection.digest();
        this.inputs = inputs;
        this.listener = listener;
        standIns = HookStandIn.all(digest, workspace.project());
        deferral = new Deferral(workspace.project(), selection, inputs);
        selection.compileErrors().forEach((key, message) -> failures.put(key, failure(message)));
        boolean storing = workspace.project().invocation().isOn(Flag.STORE_FAILURES, false);
        for (Resource node : nodes) {
            if (!node.type().equals(Resource.SEED)) {
                expected.add(new Job(node, storing && node.type().equals(Resource.TEST)));
            }
            Optional.ofNullable(standIns.get(node.id()))
                    .ifPresent(standIn -> expected.add(new Job(standIn.resource(), false)));
        }
    }

    InputNames.Bound compile(Resource node, boolean switched, Step step) {
        String code = awaitSql(new Job(node, switched), step);
        InputNames.Bound bound = requireNonNull(node.federation()).traits().code() instanceof Code.Python
                ? new InputNames.Bound(
                        code, digest.inputs(node).stream().map(deferral::input).toList())
                : InputNames.bind(
                        code,
                        node.name(),
                        Stream.concat(Stream.of(node), digest.inputs(node).stream())
                                .toList(),
                        deferral::address);
        workspace.artifacts().writeCompiled(node, bound.sql());
        return bound;
    }

    /** As {@link Federation#hooks}, rendered. */
    List<String> hooks(Resource node, boolean incremental, Step step) {
        HookStandIn standIn = standIns.get(node.id());
        return standIn == null
                ? requireNonNull(node.federation()).hooks()
                : HookStandIn.hooks(
                        awaitSql(new Job(standIn.resource(), incremental), step),
                        node,
                        digest,
                        workspace.project().profile());
    }

    /** Compiles a model that only these edits hold. Empty if dbt fails. */
    Optional<InputNames.Bound> compileInline(String id, DuckDialect.Edits edits, Step step) {
        DuckDialect.Round round = workspace
                .duckDialect()
                .compile(
                        List.of("--select", "fqn:" + id.substring(id.lastIndexOf('.') + 1)),
                        edits,
                        Map.of(),
                        null,
                        listener,
                        step);
        List<Resource> relations = digest.resources().values().stream()
                .filter(node -> node.address() != null)
                .toList();
        return Optional.ofNullable(round.sql().get(DuckDialect.key(id, false)))
                .map(sql -> InputNames.bind(sql, "the query", relations, deferral::address));
    }

    private String awaitSql(Job job, Step step) {
        try {
            while (true) {
                String sql = workspace.cache().sql(job.key()).orElse(compiled.get(job.key()));
                if (sql != null) {
                    return sql;
                }
                // Taken out, so that a retry compiles again.
                DvtException failure = failures.remove(job.key());
                if (failure != null) {
                    throw failure;
                }
                waiting.put(job.node().id(), job);
                LockSupport.parkNanos(GATHERING.toNanos());
                step.throwIfCancelled();
                if (turn.tryLock()) {
                    try {
                        compileWaiting(step);
                    } finally {
                        turn.unlock();
                    }
                }
            }
        } finally {
            waiting.remove(job.node().id());
        }
    }

    private boolean isOpen(Job job) {
        return workspace.cache().sql(job.key()).isEmpty()
                && !compiled.containsKey(job.key())
                && !failures.containsKey(job.key());
    }

    /** Runs dbt once. Each time it settles a model, fetches an input, or learns how to compile. */
    private void compileWaiting(Step step) {
        Set<String> impure = workspace.cache().impure();
        Map<String, String> views = new HashMap<>();
        Map<String, DvtException> absent = new HashMap<>();
        List<Job> due = waiting.values().stream().filter(this::isOpen).toList();
        due.stream().filter(job -> impure.contains(job.node().id())).forEach(job -> addViews(job, views, absent));
        if (due.stream().noneMatch(this::isOpen)) {
            return;
        }
        Map<String, Job> batch = new TreeMap<>();
        due.stream().filter(this::isOpen).forEach(job -> batch.put(job.node().id(), job));
        // A pure node need not wait for its turn, and is likely to be as incremental as those that are due.
        boolean incremental = due.stream().anyMatch(Job::switched);
        expected.stream()
                .map(job -> job.node().type().equals(Resource.TEST) ? job : new Job(job.node(), incremental))
                .filter(job -> isOpen(job) && !impure.contains(job.node().id()))
                .forEach(job -> batch.putIfAbsent(job.node().id(), job));
        List<String> selection = new ArrayList<>(List.of("--select"));
        batch.values().forEach(job -> selection.add(job.node().selector()));
        DuckDialect.Round round = workspace
                .duckDialect()
                .compile(selection, workspace.edits(digest), views, firstRuns(batch), listener, step);
        workspace.cache().store(round);
        if (!round.parsed() && workspace.isolate(digest)) {
            return;
        }
        boolean progressed = false;
        for (Job job : batch.values()) {
            // What was taken for pure ran without its inputs, and is compiled again with them.
            boolean misjudged = round.impure().contains(job.node().id())
                    && !impure.contains(job.node().id());
            progressed |= misjudged || settle(job, round, absent);
        }
        if (!progressed) {
            due.forEach(job -> failures.putIfAbsent(job.key(), failure(round.failure())));
        }
    }

    /** A stand-in asks under the id of its node, so it follows that node where both are in the batch. */
    private Set<String> firstRuns(Map<String, Job> batch) {
        Set<String> first = new HashSet<>();
        standIns.forEach((id, standIn) -> {
            Job hooks = batch.get(standIn.resource().id());
            Job own = batch.get(id);
            if (hooks != null && own != null && hooks.switched() != own.switched()) {
                batch.remove(waiting.containsKey(id) ? hooks.node().id() : id);
            }
            if (batch.containsKey(standIn.resource().id()) && hooks != null && !hooks.switched()) {
                first.add(id);
            }
        });
        batch.values().stream()
                .filter(job -> !job.switched())
                .forEach(job -> first.add(job.node().id()));
        return first;
    }

    private boolean settle(Job job, DuckDialect.Round round, Map<String, DvtException> absent) {
        String sql = round.sql().get(job.key());
        String error = round.errors().get(job.key());
        if (sql != null) {
            compiled.put(job.key(), sql);
        } else if (error != null) {
            try {
                if (!fetchMarked(job.node(), error)) {
                    failures.put(job.key(), absent.getOrDefault(job.key(), failure(error)));
                }
            } catch (DvtException unreadable) {
                failures.put(job.key(), unreadable);
            }
        }
        return sql != null || error != null;
    }

    private boolean fetchMarked(Resource model, String error) {
        Matcher marker = MARKER.matcher(error);
        if (!marker.find()) {
            return false;
        }
        for (Resource input :
                Stream.concat(Stream.of(model), digest.inputs(model).stream()).toList()) {
            if (InputNames.key(input.id()).equals(marker.group(1)) && !fetched.containsKey(marker.group(1))) {
                fetched.put(marker.group(1), inputs.fetch(deferral.input(input)));
                return true;
            }
        }
        return false;
    }

    /** An input that does not exist gets no view, so that a macro can ask whether it does. */
    private void addViews(Job job, Map<String, String> views, Map<String, DvtException> absent) {
        Stream<Resource> own = Stream.of(job.node()).filter(node -> job.switched() && node.address() != null);
        for (Resource input :
                Stream.concat(own, digest.inputs(job.node()).stream()).toList()) {
            try {
                if (input.address() != null) {
                    views.computeIfAbsent(
                            InputNames.key(input.id()),
                            key -> fetched.containsKey(key) ? fetched.get(key) : stub(key, input));
                }
            } catch (DvtException unreadable) {
                (unreadable.code() == ErrorCode.TABLE_NOT_FOUND ? absent : failures).put(job.key(), unreadable);
            }
        }
    }

    /** Fails on any use of its rows. Plain NULLs would let DuckDB answer a filter on them with no rows and no error. */
    private String stub(String key, Resource input) {
        String marker = "error('" + NEEDS_ROWS + key + "')";
        return "select coalesce(columns(*), " + marker + ") from (select " + inputs.stubColumns(deferral.input(input))
                + ") where " + marker;
    }

    private static DvtException failure(String message) {
        return new DvtException(
                ErrorCode.COMPILE_FAILED,
                "Cannot compile the model in DuckDB's dialect: " + message,
                "correct the model or the macro named");
    }
}
