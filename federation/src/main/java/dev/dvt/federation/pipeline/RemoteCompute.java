package dev.dvt.federation.pipeline;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.planner.CopiedTable;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * Runs a model's query on the engine of its {@code compute}, over copies of the extracts. A copy's name depends only on the
 * model, so that whatever a killed run leaves is replaced and removed by the next.
 */
final class RemoteCompute implements AutoCloseable {
    private final Inputs inputs;
    private final Plan.Subquery subquery;
    private final Step step;
    private final Connector connector;
    private final String owner = UUID.randomUUID().toString();
    private final List<Address> copies = new ArrayList<>();

    RemoteCompute(Inputs inputs, Plan.Subquery subquery, Step step) {
        this.inputs = inputs;
        this.subquery = subquery;
        this.step = step;
        connector = inputs.bench().connections().connector(connection());
    }

    static SqlEngine engine(Workbench bench, String connection, Step step) {
        return bench.connections()
                .connector(connection)
                .sql(step)
                .orElseThrow(() -> new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot compute on an output that runs no queries for DVT: " + connection,
                        "name a database server in compute, or remove it"));
    }

    <T> T read(Function<Rows, T> reader) {
        SqlEngine engine = engine(inputs.bench(), connection(), step);
        int count = inputs.plan().reads().size() - 1;
        List<SourceTable> tables = IntStream.range(0, count)
                .mapToObj(input -> table(input, engine))
                .toList();
        Model model = inputs.model()
                .reading(
                        requireNonNull(subquery.staged()),
                        inputs.model().inputs().subList(0, count));
        Query query = inputs.bench().planner().renderOn(engine, model, tables, inputs.clock(), step);
        T answer;
        try (Rows rows = engine.read(new Query(query.sql(), subquery.columns(), query.tables()), step)) {
            answer = reader.apply(rows);
        }
        if (!copies.stream().allMatch(copy -> isOwn(copy, step))) {
            if (answer instanceof Target.Staged staged) {
                staged.close();
            }
            throw new DvtException(
                    ErrorCode.BUSY,
                    "Cannot compute on " + connection() + ", another run of this model has replaced its inputs there",
                    "let one run of the model end before the next starts");
        }
        return answer;
    }

    private SourceTable table(int input, SqlEngine engine) {
        Plan.Read read = inputs.plan().reads().get(input);
        if (!subquery.members().contains(input)) {
            return new CopiedTable(read, engine, null);
        }
        return read.wanted().isEmpty() ? inputs.unchanged(input) : new CopiedTable(read, engine, copy(input, read));
    }

    private SourceTable copy(int input, Plan.Read read) {
        String name = Naming.RESERVED_PREFIX + "in_"
                + Naming.hash(inputs.bench().project() + " " + inputs.model().target()) + "_" + input;
        Address address = new Address(connection(), new Relation(null, null, name));
        List<Column> wanted = read.wantedColumns();
        List<Column> columns = IntStream.range(0, wanted.size())
                .mapToObj(position -> new Column(
                        Query.columnName(position), wanted.get(position).type()))
                .toList();
        List<Landing> landings = connector.target().landings(address, columns);
        for (int position = 0; position < columns.size(); position++) {
            if (!landings.get(position).takesAsItIs(columns.get(position).type())) {
                throw new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot compute on " + connection() + ", it has no type for column: "
                                + wanted.get(position).name(),
                        "leave the column out, or remove compute");
            }
        }
        ParquetFile extract = new ParquetFile(
                inputs.bench().store().files(inputs.extraction(input).key()));
        Load load = new Load(address, landings, owner, Extraction.nowMicros(), List.of());
        copies.add(address);
        try (Rows rows = extract.rows(inputs.bench().duck(), columns, step);
                Target.Staged staged = connector.target().stage(load, rows, step)) {
            staged.publish();
        }
        return connector.table(address, step);
    }

    private boolean isOwn(Address copy, Step asking) {
        return connector
                .target()
                .lastPublication(copy, asking)
                .map(Publication::run)
                .equals(Optional.of(owner));
    }

    private String connection() {
        return subquery.input().address().connection();
    }

    /** Works after the step is cancelled. */
    @Override
    public void close() {
        for (Address copy : copies) {
            try {
                if (isOwn(copy, new Step())) {
                    connector.target().drop(copy, new Step());
                }
            } catch (DvtException failure) {
                LoggerFactory.getLogger(RemoteCompute.class).info("Leaving {} for the next run", copy, failure);
            }
        }
    }
}
