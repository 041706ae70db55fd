package dev.dvt.cli.faults;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.connectors.testing.TestingDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The project under fault, the rows of its sources, and the rows that each model must then hold. */
final class Shop {
    enum Database {
        POSTGRES,
        MARIA;

        String output() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param rows works out the right rows without DVT */
    record Model(
            String name,
            Database target,
            boolean direct,
            String config,
            String sql,
            Function<Shop, Stream<String>> rows) {
        /** In order, with one extract for each input. */
        List<String> steps() {
            return direct
                    ? List.of("compile", "decompose", "transfer", "verify")
                    : List.of("compile", "decompose", "extract", "extract", "ingest", "compute", "load", "verify");
        }
    }

    private record Order(int id, int customer, int amount, int version) {
        String row() {
            return id + "|" + customer + "|" + amount + "|" + version;
        }
    }

    private static final int CUSTOMERS = 40;
    private static final String TABLE = "materialized='f_table'";
    private static final String APPEND = "materialized='f_incremental', incremental_strategy='append'";
    private static final String MERGE =
            "materialized='f_incremental', incremental_strategy='merge', unique_key='id', watermark_column='version'";
    private static final String ORDERS = "{{ source('sales', 'orders') }}";
    private static final String CUSTOMERS_TABLE = "{{ source('crm', 'customers') }}";
    private static final String FROM_BOTH =
            " from " + ORDERS + " o join " + CUSTOMERS_TABLE + " c on c.id = o.customer";
    private static final String JOIN = "select o.id, o.customer, o.amount, o.version, c.region" + FROM_BOTH;

    /** An order's id and customer never change, so appending them gives what a rebuild would. */
    private static final String NEW_ORDERS = "select o.id, c.region" + FROM_BOTH
            + " {% if is_incremental() %} where o.id > (select max(id) from {{ this }}) {% endif %}";

    static final List<Model> MODELS =
            Stream.of(Database.values()).flatMap(Shop::modelsOn).toList();

    private final TestingDatabase postgres;
    private final TestingDatabase maria;
    private final Random random;
    private final List<Order> orders = new ArrayList<>();
    private int version;

    Shop(TestingDatabase postgres, TestingDatabase maria, Random random) {
        this.postgres = postgres;
        this.maria = maria;
        this.random = random;
        postgres.execute(
                "create table orders (id int, customer int, amount int, version int)",
                // The test server would otherwise lose its last commits in a crash.
                "alter database " + postgres.output().requiredText("dbname") + " set synchronous_commit = on");
        maria.execute(
                "create table customers (id int, region varchar(9), version int)",
                "insert into customers values "
                        + customerIds()
                                .map(id -> "(" + id + ", '" + region(id) + "', 0)")
                                .collect(joining(", ")));
    }

    private static Stream<Model> modelsOn(Database target) {
        String prefix = target.output() + "_";
        return Stream.of(
                new Model(prefix + "join", target, false, TABLE, JOIN, Shop::joinedRows),
                target == Database.POSTGRES
                        ? new Model(
                                prefix + "copy",
                                target,
                                true,
                                TABLE,
                                "select * from " + CUSTOMERS_TABLE,
                                Shop::customerRows)
                        : new Model(prefix + "copy", target, true, TABLE, "select * from " + ORDERS, Shop::orderRows),
                new Model(prefix + "delta", target, true, MERGE, "select * from " + ORDERS, Shop::orderRows),
                new Model(prefix + "append", target, false, APPEND, NEW_ORDERS, Shop::appendedRows),
                new Model(prefix + "merge", target, false, MERGE, JOIN, Shop::joinedRows));
    }

    static Model model(String name) {
        return MODELS.stream()
                .filter(model -> model.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    TestingDatabase database(Database which) {
        return which == Database.POSTGRES ? postgres : maria;
    }

    void writeProject(Path project) throws IOException {
        Path models = Files.createDirectories(project.resolve("models"));
        Files.writeString(project.resolve("dbt_project.yml"), "name: shop\nprofile: shop\n");
        Files.writeString(
                models.resolve("sources.yml"), """
                sources:
                  - {name: sales, schema: public, tables: [{name: orders}]}
                  - {name: crm, schema: %s, connection: maria, tables: [{name: customers}]}
                """.formatted(maria.output().requiredText("schema")));
        for (Model model : MODELS) {
            Files.writeString(
                    models.resolve(model.name() + ".sql"),
                    "{{ config(" + model.config() + ", target='"
                            + model.target().output() + "') }}\n" + model.sql());
        }
    }

    /** Adds and updates rows, so that every model's result differs from its last in many. */
    void changeSources() {
        version++;
        orders.replaceAll(order ->
                random.nextInt(4) > 0 ? order : new Order(order.id(), order.customer(), random.nextInt(1000), version));
        for (int added = orders.isEmpty() ? 100 : 5; added > 0; added--) {
            orders.add(new Order(orders.size(), random.nextInt(CUSTOMERS), random.nextInt(1000), version));
        }
        postgres.execute("truncate orders; insert into orders values "
                + orderRows().map(row -> "(" + row.replace('|', ',') + ")").collect(joining(", ")));
        maria.execute("update customers set version = " + version);
    }

    /** By model, sorted. */
    Map<String, List<String>> expected() {
        return MODELS.stream()
                .collect(Collectors.toMap(
                        Model::name, model -> model.rows().apply(this).sorted().toList()));
    }

    /** What the model's table holds, sorted. */
    List<String> landed(Model model) {
        return database(model.target()).rows("select * from " + model.name()).stream()
                .sorted()
                .toList();
    }

    /** The tables that are neither a source, a model nor DVT's record of its loads. */
    List<String> strayTables() {
        List<String> tables =
                new ArrayList<>(postgres.rows("select tablename from pg_tables where schemaname = 'public'"));
        tables.addAll(maria.rows("show tables"));
        tables.removeAll(List.of("orders", "customers", PublicationTable.NAME));
        tables.removeAll(MODELS.stream().map(Model::name).toList());
        return tables;
    }

    private Stream<String> orderRows() {
        return orders.stream().map(Order::row);
    }

    private Stream<String> joinedRows() {
        return orders.stream().map(order -> order.row() + "|" + region(order.customer()));
    }

    private Stream<String> appendedRows() {
        return orders.stream().map(order -> order.id() + "|" + region(order.customer()));
    }

    private Stream<String> customerRows() {
        return customerIds().map(id -> id + "|" + region(id) + "|" + version);
    }

    private static Stream<Integer> customerIds() {
        return IntStream.range(0, CUSTOMERS).boxed();
    }

    private static String region(int customer) {
        return "region " + customer % 7;
    }
}
