package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each federated model its SQL, from the cache or from dbt at the model's turn. Thread-safe. */
final class Compiler {
    /** Long enough for models whose turn came at the same moment to share a process. */
    private static final Duration GATHERING = Duration.ofMillis(40);

    private static final String NEEDS_ROWS = "dvt_needs_rows_";
    private static final Pattern MARKER = Pattern.compile("Error: " + NEEDS_ROWS + "([0-9a-f]{8})");

    private final Workspace workspace;
    private final Digest digest;
    private final List<Resource> selected;
    private final MirrorInputs inputs;
    private final DbtListener listener;
    private final Set<String> waiting = ConcurrentHashMap.newKeySet();
    private final Map<String, String> compiled = new ConcurrentHashMap<>();
    private final Map<String, DvtException> failures = new ConcurrentHashMap<>();
    private final ReentrantLock turn = new ReentrantLock();

    /** By {@link InputNames#key}, guarded by the turn. A run reads each input's rows for its macros at most once. */
    private final Map<String, String> fetched = new HashMap<>();

    Compiler(Workspace workspace, Selection selection, MirrorInputs inputs, DbtListener listener) {
        this.workspace = workspace;
        this.digest = selection.digest();
        this.selected = selection.federated();
        this.inputs = inputs;
        this.listener = listener;
        selection.compileErrors().forEach((id, message) -> failures.put(id, failure(message)));
    }

    /** Announces models that will all be asked for, so that one process compiles them. */
    void expect(List<Resource> models) {
        models.forEach(model -> waiting.add(model.id()));
    }

    Model compile(String id, Step step) {
        Resource model = digest.get(id);
        InputNames.Bound bound = InputNames.bind(awaitSql(id, step), model, digest);
        workspace.artifacts().writeCompiled(model, bound.sql());
        Resource.Federation federation = Objects.requireNonNull(model.federation(), id);
        Address target = Objects.requireNonNull(model.address(), id);
        return new Model(
                model.name(),
                model.file(),
                bound.sql(),
                bound.inputs(),
                target,
                federation.direct() && workspace.project().settings().direct(),
                federation.chunking(),
                projectViews(target.connection()));
    }

    private List<Relation> projectViews(String connection) {
        return digest.resources().values().stream()
                .filter(node -> node.materialized().matches("(materialized_)?view"))
                .map(Resource::address)
                .filter(address -> address != null && address.connection().equals(connection))
                .map(address -> Objects.requireNonNull(address).relation())
                .toList();
    }

    private String awaitSql(String id, Step step) {
        try {
            while (true) {
                String sql = workspace.cache().sql(id).orElse(compiled.get(id));
                if (sql != null) {
                    return sql;
                }
                // Taken out, so that a retry compiles again.
                DvtException failure = failures.remove(id);
                if (failure != null) {
                    throw failure;
                }
                waiting.add(id);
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
            waiting.remove(id);
        }
    }

    private boolean isOpen(String id) {
        return workspace.cache().sql(id).isEmpty() && !compiled.containsKey(id) && !failures.containsKey(id);
    }

    /** Runs dbt once. Each time it settles a model, fetches an input, or learns how to compile. */
    private void compileWaiting(Step step) {
        Set<String> impure = workspace.cache().impure();
        Map<String, String> views = new HashMap<>();
        Map<String, DvtException> absent = new HashMap<>();
        List<Resource> due = selected.stream()
                .filter(model -> waiting.contains(model.id()) && isOpen(model.id()))
                .toList();
        due.stream().filter(model -> impure.contains(model.id())).forEach(model -> addViews(model, views, absent));
        if (due.stream().noneMatch(model -> isOpen(model.id()))) {
            return;
        }
        // A pure model need not wait for its turn.
        List<Resource> batch = selected.stream()
                .filter(model -> isOpen(model.id()) && (due.contains(model) || !impure.contains(model.id())))
                .toList();
        List<String> selection = new ArrayList<>(List.of("--select"));
        batch.forEach(model -> selection.add(model.selector()));
        DuckDialect.Round round =
                workspace.duckDialect().compile(selection, workspace.blanked(digest), views, listener, step);
        workspace.cache().store(round);
        if (!round.parsed() && workspace.isolate(digest)) {
            return;
        }
        boolean progressed = false;
        for (Resource model : batch) {
            // What was taken for pure ran without its inputs, and is compiled again with them.
            boolean misjudged = round.impure().contains(model.id()) && !impure.contains(model.id());
            progressed |= misjudged || settle(model, round, absent);
        }
        if (!progressed) {
            due.forEach(model -> failures.putIfAbsent(model.id(), failure(round.failure())));
        }
    }

    private boolean settle(Resource model, DuckDialect.Round round, Map<String, DvtException> absent) {
        String sql = round.sql().get(model.id());
        String error = round.errors().get(model.id());
        if (sql != null) {
            compiled.put(model.id(), sql);
        } else if (error != null) {
            try {
                if (!fetchMarked(model, error)) {
                    failures.put(model.id(), absent.getOrDefault(model.id(), failure(error)));
                }
            } catch (DvtException unreadable) {
                failures.put(model.id(), unreadable);
            }
        }
        return sql != null || error != null;
    }

    private boolean fetchMarked(Resource model, String error) {
        Matcher marker = MARKER.matcher(error);
        if (!marker.find()) {
            return false;
        }
        for (Resource input : digest.inputs(model)) {
            if (InputNames.key(input.id()).equals(marker.group(1))) {
                fetched.computeIfAbsent(marker.group(1), _ -> inputs.fetch(InputNames.input(input)));
                return true;
            }
        }
        return false;
    }

    /** An input that does not exist gets no view, so that a macro can ask whether it does. */
    private void addViews(Resource model, Map<String, String> views, Map<String, DvtException> absent) {
        for (Resource input : digest.inputs(model)) {
            try {
                if (input.address() != null) {
                    views.computeIfAbsent(
                            InputNames.key(input.id()),
                            key -> fetched.containsKey(key) ? fetched.get(key) : stub(key, input));
                }
            } catch (DvtException unreadable) {
                (unreadable.code() == ErrorCode.TABLE_NOT_FOUND ? absent : failures).put(model.id(), unreadable);
            }
        }
    }

    /** Fails on any use of its rows. Plain NULLs would let DuckDB answer a filter on them with no rows and no error. */
    private String stub(String key, Resource input) {
        String marker = "error('" + NEEDS_ROWS + key + "')";
        return "select coalesce(columns(*), " + marker + ") from (select " + inputs.stubColumns(InputNames.input(input))
                + ") where " + marker;
    }

    private static DvtException failure(String message) {
        return new DvtException(
                ErrorCode.COMPILE_FAILED,
                "Cannot compile the model in DuckDB's dialect: " + message,
                "correct the model or the macro named");
    }
}
