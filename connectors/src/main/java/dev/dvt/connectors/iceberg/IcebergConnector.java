package dev.dvt.connectors.iceberg;

import dev.dvt.connectors.lake.LakeSource;
import dev.dvt.connectors.lake.LakeTarget;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.jspecify.annotations.Nullable;

final class IcebergConnector implements Connector {
    private final IcebergCatalog catalog;
    private final IcebergLake lake;
    private final Duck duck;

    private IcebergConnector(CatalogSettings settings, Duck duck) {
        Warehouse warehouse = new Warehouse(settings);
        catalog = new IcebergCatalog(settings, warehouse);
        lake = new IcebergLake(catalog, warehouse);
        this.duck = duck;
    }

    /** Returns the interface, so that the verifier does not load this class along with the engine's. */
    static Connector create(CatalogSettings settings, Duck duck) {
        return new IcebergConnector(settings, duck);
    }

    /** A catalog may answer where its storage does not, so this also reads the manifests of one table. */
    @Override
    public String check(Step step) {
        List<Relation> tables = tables(null, step);
        tables.stream()
                .findFirst()
                .flatMap(table ->
                        lake.current(new Address(catalog.settings().output().name(), table), step))
                .ifPresent(version -> catalog.call(
                        "read the files of " + version.address(),
                        step,
                        _ -> Optional.ofNullable(version.table().currentSnapshot())
                                .map(snapshot ->
                                        snapshot.allManifests(version.table().io()))));
        return "Iceberg catalog " + catalog.settings().endpoint() + ", tables in "
                + catalog.settings().schema() + ": " + tables.size() + ", " + tryWriting(step);
    }

    /** Stages a table that is never committed, and puts one object where its files would go. */
    private String tryWriting(Step step) {
        if (!catalog.settings().stagesCreation()) {
            return "can be read, and writing is not tried, as that would create a table";
        }
        try {
            return catalog.call("write", step, client -> {
                Namespace namespace = catalog.namespace(null);
                if (!client.namespaceExists(namespace)) {
                    return "can be read, and the first load will create the namespace";
                }
                Table table = client.buildTable(
                                TableIdentifier.of(
                                        namespace,
                                        "dvt_probe_"
                                                + Naming.hash(UUID.randomUUID().toString())),
                                IcebergTypes.schema(List.of(new Column("id", DataType.of(Kind.INTEGER)))))
                        .createTransaction()
                        .table();
                // A local folder would keep the traces of the probe.
                StoredObject probe = ((TableFiles) table.io()).object(table.location() + "/probe");
                if (probe.bucket().file(probe.key()).isEmpty()) {
                    probe.bucket().put(probe.key(), new byte[] {1});
                    probe.bucket().delete(List.of(probe.key()));
                }
                return "can be read and written";
            });
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.PERMISSION_DENIED) {
                throw failure;
            }
            return "can be read but not written, so it is only a source. " + failure.getMessage();
        }
    }

    @Override
    public SourceTable table(Address address, Step step) {
        return LakeSource.of(
                address,
                lake.current(address, step)
                        .orElseThrow(() -> new DvtException(
                                ErrorCode.TABLE_NOT_FOUND,
                                "Cannot read a table that the Iceberg catalog lacks: " + address,
                                "check its schema and name, whose case counts")),
                duck);
    }

    @Override
    public List<Relation> tables(@Nullable String schema, Step step) {
        Namespace namespace = catalog.namespace(schema);
        return catalog.call("list the tables of " + namespace, step, client -> {
            try {
                return client.listTables(namespace).stream()
                        .map(TableIdentifier::name)
                        .sorted()
                        .map(name -> new Relation(null, namespace.toString(), name))
                        .toList();
            } catch (NoSuchNamespaceException none) {
                return List.of();
            }
        });
    }

    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        throw new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot run SQL on an Iceberg catalog: " + catalog.settings().endpoint(),
                "choose an output that is a database");
    }

    @Override
    public Target target() {
        return new LakeTarget<>(lake, duck);
    }

    @Override
    public void close() {
        catalog.close();
        lake.warehouse().close();
    }
}
