package dev.dvt.connectors.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.files.Scratch;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.Layout;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.LocationUtil;

/** The tables of one catalog. */
record IcebergLake(IcebergCatalog catalog, Warehouse warehouse) implements Lake<IcebergVersion> {
    /** The record of a table that has been created for rows that are yet to come. DVT takes it for no table. */
    private static final String PENDING = "pending";

    @Override
    public Set<Kind> lacks() {
        return Set.of();
    }

    @Override
    public boolean hasSmallIntegers() {
        return false;
    }

    @Override
    public Optional<IcebergVersion> current(Address address, Step step) {
        return catalog.call(
                "read " + address,
                step,
                client -> load(client, address)
                        .filter(table -> !isPending(table))
                        .map(table -> new IcebergVersion(catalog, address, table)));
    }

    private Optional<BaseTable> load(RESTCatalog client, Address address) {
        try {
            // The client takes a name such as "history" for a metadata table of the namespace, if there is no real one.
            return Optional.of(client.loadTable(catalog.identifier(address)))
                    .filter(BaseTable.class::isInstance)
                    .map(BaseTable.class::cast);
        } catch (NoSuchTableException | NoSuchNamespaceException none) {
            return Optional.empty();
        }
    }

    private static boolean isPending(BaseTable table) {
        return PENDING.equals(table.properties().get(RECORD)) && table.currentSnapshot() == null;
    }

    @Override
    public Layout layout(Load load, Optional<IcebergVersion> current) {
        return catalog.call(
                "write " + load.address(),
                new Step(),
                _ -> IcebergCommit.layout(
                        load.address(),
                        current.map(version -> next(load, version.metadata()))
                                .orElseGet(() -> TableMetadata.newTableMetadata(
                                        schema(load), spec(load), "unplaced", Map.of()))));
    }

    private Schema schema(Load load) {
        return IcebergTypes.schema(load.landings().stream()
                .map(landing -> new Column(landing.name(), stored(landing.delivered())))
                .toList());
    }

    private PartitionSpec spec(Load load) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema(load));
        Layout.partitionColumns(load).forEach(spec::identity);
        return spec.build();
    }

    /** A rebuild that changes no column and no partition keeps the columns' comments and the table's lineage. */
    private TableMetadata next(Load load, TableMetadata old) {
        if (load.delta() != null) {
            return old;
        }
        Schema schema = schema(load);
        PartitionSpec spec = spec(load);
        boolean same = bare(old.schema()).equals(bare(schema))
                && TypeUtil.indexById(old.schema().asStruct()).values().stream()
                        .noneMatch(field -> IcebergTypes.isReadOnly(field.type()))
                && partitions(old.spec()).equals(partitions(spec));
        if (same) {
            return old;
        }
        return old.buildReplacement(schema, spec, SortOrder.unsorted(), old.location(), Map.of());
    }

    private static List<String> bare(Schema schema) {
        return IcebergTypes.fields(schema.columns(), Map.of()).stream()
                .map(field -> Naming.DUCKDB.quote(field.name())
                        + requireNonNullElse(field.unsupported(), field.type().sql()))
                .toList();
    }

    private static List<String> partitions(PartitionSpec spec) {
        return spec.fields().stream()
                .map(field -> field.transform() + " " + spec.schema().findColumnName(field.sourceId()))
                .toList();
    }

    @Override
    public Optional<Commit> begin(Load load, Optional<IcebergVersion> current, Step step) {
        return catalog.call("write " + load.address(), step, client -> {
            if (current.isPresent()) {
                return Optional.of(onto(current.get().table(), load, step));
            }
            try {
                Optional<BaseTable> standing =
                        catalog.settings().stagesCreation() ? Optional.empty() : load(client, load.address());
                return standing.isPresent()
                        ? standing.filter(IcebergLake::isPending).map(table -> onto(table, load, step))
                        : Optional.of(create(client, load, step));
            } catch (AlreadyExistsException taken) {
                if (load(client, load.address()).isEmpty()) {
                    throw taken;
                }
                return Optional.empty();
            }
        });
    }

    private Commit onto(BaseTable table, Load load, Step step) {
        TableMetadata base = table.operations().current();
        return new IcebergCommit(catalog, load, table.operations(), base, next(load, base), step);
    }

    private Commit create(RESTCatalog client, Load load, Step step) {
        TableIdentifier name = catalog.identifier(load.address());
        Map<String, String> namespace = namespace(client, name.namespace());
        Catalog.TableBuilder table = client.buildTable(name, schema(load)).withPartitionSpec(spec(load));
        if (CatalogSettings.GLUE.equals(catalog.settings().service())) {
            // Glue chooses no location by itself, except in a catalog of S3 Tables, whose databases have none.
            Stream.of("location", "locationUri")
                    .map(namespace::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(location ->
                            table.withLocation(LocationUtil.stripTrailingSlash(location) + "/" + name.name()));
        }
        if (!catalog.settings().stagesCreation()) {
            return onto((BaseTable) table.withProperty(RECORD, PENDING).create(), load, step);
        }
        BaseTransaction creation = (BaseTransaction) table.createTransaction();
        return new IcebergCommit(catalog, load, creation.underlyingOps(), null, creation.currentMetadata(), step);
    }

    /** The namespace's properties, having created it and its parents where they are missing. */
    private static Map<String, String> namespace(RESTCatalog client, Namespace namespace) {
        try {
            return client.loadNamespaceMetadata(namespace);
        } catch (NoSuchNamespaceException missing) {
            if (namespace.length() > 1) {
                namespace(client, Namespace.of(Arrays.copyOf(namespace.levels(), namespace.length() - 1)));
            }
            try {
                client.createNamespace(namespace);
            } catch (AlreadyExistsException | ServiceFailureException raced) {
                if (!client.namespaceExists(namespace)) {
                    throw raced;
                }
            }
            return client.loadNamespaceMetadata(namespace);
        }
    }

    @Override
    public boolean drop(Address address, Step step) {
        return catalog.call("drop " + address, step, client -> {
            Optional<BaseTable> table = load(client, address);
            if (table.isEmpty()) {
                return false;
            }
            if (!table.get().properties().containsKey(RECORD)) {
                step.note(address + " stays, because DVT did not write it");
                return false;
            }
            // S3 Tables owns its files, and drops a table only with them.
            if (CatalogSettings.S3_TABLES.equals(catalog.settings().service())
                    || table.get().location().contains("--table-s3")) {
                return client.dropTable(catalog.identifier(address), true);
            }
            boolean dropped = client.dropTable(catalog.identifier(address), false);
            if (dropped) {
                CatalogUtil.dropTableData(
                        table.get().io(), table.get().operations().current());
            }
            return dropped;
        });
    }

    @Override
    public Scratch scratch() {
        return warehouse.scratch();
    }
}
