package dev.dvt.project;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.model.Recipe;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes a node into the {@link Model} that the pipeline runs, from its settings, its compiled SQL and the command's flags. */
final class Assembler {
    private final Workspace workspace;
    private final Invocation invocation;
    private final Digest digest;
    private final Compiler compiler;
    private final Map<String, List<Resource>> gates = new HashMap<>();

    Assembler(Workspace workspace, Selection selection, MirrorInputs inputs, DbtListener listener) {
        this.workspace = workspace;
        invocation = workspace.project().invocation();
        digest = selection.digest();
        List<Resource> compiled = new ArrayList<>(selection.federated());
        if (invocation.verb().equals("build") && !invocation.isOn(Flag.EMPTY, false)) {
            for (Resource test : selection.nodes()) {
                if (test.federation() != null
                        && test.federation().traits().code() instanceof Code.Test code
                        && code.severe()) {
                    List<Resource> read = List.copyOf(digest.inputs(test));
                    if (read.size() == 1
                            && read.getFirst().type().equals(Resource.MODEL)
                            && selection.nodes().contains(read.getFirst())) {
                        gates.computeIfAbsent(read.getFirst().id(), _ -> new ArrayList<>())
                                .add(test);
                        compiled.add(test);
                    }
                }
            }
        }
        compiler = new Compiler(workspace, selection, compiled, inputs, listener);
    }

    Recipe recipe(String id, Step step) {
        Resource node = digest.get(id);
        Federation federation = requireNonNull(node.federation(), id);
        return new Recipe() {
            @Override
            public Optional<Address> extendsTable() {
                return Optional.ofNullable(node.address())
                        .filter(_ ->
                                federation.traits().increment() != null && !isSwitched(federation, Flag.FULL_REFRESH));
            }

            @Override
            public Model compile(boolean incremental) {
                return federation.traits().code() instanceof Code.Test
                        ? test(node, step)
                        : relation(node, federation, incremental, step);
            }
        };
    }

    private boolean isSwitched(Federation federation, Flag flag) {
        return Objects.requireNonNullElse(federation.switched(), invocation.isOn(flag, false));
    }

    private Model relation(Resource node, Federation federation, boolean incremental, Step step) {
        Address target = requireNonNull(node.address(), node.id());
        Traits given = federation.traits();
        Code code = given.code();
        InputNames.Bound bound;
        if (code instanceof Code.SeedFile(Seed seed)) {
            Seed.Casing casing = Optional.ofNullable(federation.casing())
                    .or(() -> invocation
                            .value(Flag.COLUMN_CASING)
                            .map(name -> Seed.Casing.valueOf(name.toUpperCase(Locale.ROOT))))
                    .orElse(seed.casing());
            code = new Code.SeedFile(new Seed(seed.file(), seed.delimiter(), casing, seed.columnTypes()));
            Model.Input file = new Model.Input(seed.file(), "seed", "file", target);
            // The file's version makes a retry read it again once it is mended.
            File version = requireNonNull(workspace.snapshot().seeds().get(seed.file()))
                    .toFile();
            bound = new InputNames.Bound(
                    "FROM " + file.sql() + " -- " + version.length() + " " + version.lastModified(), List.of(file));
        } else {
            bound = compiler.compile(node, incremental, step);
        }
        Iterator<String> hooks = compiler.hooks(node, incremental, step).iterator();
        Hooks inner = rendered(given.hooks(), hooks);
        Hooks outer = rendered(given.outerHooks(), hooks);
        Traits traits = new Traits(
                code,
                given.increment(),
                inner,
                outer,
                given.annotations(),
                given.contract(),
                inner.changeRowsOf(target.relation()) || outer.changeRowsOf(target.relation())
                        ? List.of()
                        : gatesOf(node, step),
                invocation.isOn(Flag.EMPTY, false),
                invocation.value(Flag.VERIFY).filter("values"::equalsIgnoreCase).isPresent(),
                given.compute());
        return new Model(
                node.name(),
                node.file(),
                bound.sql(),
                bound.inputs(),
                target,
                federation.direct() && workspace.project().settings().direct(),
                federation.chunking(),
                projectViews(target.connection()),
                traits,
                null);
    }

    private static Hooks rendered(Hooks written, Iterator<String> texts) {
        return new Hooks(
                take(written.before().size(), texts), take(written.after().size(), texts));
    }

    /** A hook that renders to nothing is not run. */
    private static List<String> take(int count, Iterator<String> texts) {
        return Stream.generate(texts::next)
                .limit(count)
                .filter(text -> !text.isBlank())
                .toList();
    }

    /** A test whose Jinja looks at the table, or does not compile for DuckDB, can only run once the table stands. */
    private List<Model> gatesOf(Resource model, Step step) {
        List<Model> compiled = new ArrayList<>();
        for (Resource test : gates.getOrDefault(model.id(), List.of())) {
            try {
                if (!workspace.cache().impure().contains(test.id())) {
                    compiled.add(test(test, step));
                }
            } catch (DvtException failure) {
                if (failure.code() != ErrorCode.COMPILE_FAILED) {
                    throw failure;
                }
            }
        }
        return compiled;
    }

    private Model test(Resource node, Step step) {
        Federation federation = requireNonNull(node.federation());
        Code.Test given = (Code.Test) federation.traits().code();
        Code.Test test = new Code.Test(
                given.id(),
                given.failCalc(),
                given.warnIf(),
                given.errorIf(),
                given.severe(),
                invocation.failsOnWarning("LogTestResult"),
                isSwitched(federation, Flag.STORE_FAILURES));
        InputNames.Bound bound = compiler.compile(node, invocation.isOn(Flag.STORE_FAILURES, false), step);
        String failures = "FROM " + ModelQuery.enclose(bound.sql())
                + (federation.limit() == null ? "" : " LIMIT " + federation.limit());
        Address target = requireNonNull(federation.failuresAt());
        return new Model(
                node.name(),
                node.file(),
                test.storesFailures() ? failures : test.verdictSql(failures),
                bound.inputs(),
                target,
                workspace.project().settings().direct(),
                federation.chunking(),
                List.of(),
                Traits.of(test),
                null);
    }

    private List<Relation> projectViews(String connection) {
        return digest.resources().values().stream()
                .filter(node -> node.materialized().matches("(materialized_)?view"))
                .map(Resource::address)
                .filter(address -> address != null && address.connection().equals(connection))
                .map(address -> requireNonNull(address).relation())
                .toList();
    }
}
