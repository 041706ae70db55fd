package dev.dvt.connectors.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dvt.federation.connector.Output;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** A REST catalog on a loopback port: Apache's own request handlers over its JDBC catalog, with the routing done here. */
final class TestingCatalog implements AutoCloseable {
    record Request(String method, URI uri, Headers headers, String body) {
        boolean isCommit() {
            return method.equals("POST") && uri.getPath().contains("/tables/");
        }
    }

    record Answer(int status, String body) {}

    /** Stands before the catalog. A null answer cuts the connection. */
    interface Front {
        Answer handle(Request request, Supplier<Answer> catalog);
    }

    private static final ObjectMapper JSON = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    static {
        RESTSerializers.registerAll(JSON);
        // Otherwise each answer waits 40 ms between its headers and its body.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    final List<Request> requests = new CopyOnWriteArrayList<>();
    final JdbcCatalog catalog;
    volatile Front front = (_, real) -> real.get();
    volatile Map<String, String> vended = Map.of();
    private final HttpServer server;

    /** @param storage the fields of an output that reach the warehouse */
    TestingCatalog(Path project, String warehouse, Map<String, Object> storage) throws IOException {
        Map<String, Object> fields = new HashMap<>(storage);
        fields.put("endpoint", "http://127.0.0.1");
        Warehouse files = new Warehouse(CatalogSettings.of(new Output("server", "iceberg", fields, project), Map.of()));
        catalog = new JdbcCatalog(_ -> new TableFiles(files, Map.of()), null, true);
        catalog.initialize(
                "test",
                Map.of(
                        "uri",
                        "jdbc:sqlite::memory:",
                        "clients",
                        "1",
                        "warehouse",
                        warehouse,
                        "jdbc.strict-mode",
                        "true"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::serve);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    static Answer error(int status, String type, String message) {
        return new Answer(
                status,
                ErrorResponseParser.toJson(ErrorResponse.builder()
                        .responseCode(status)
                        .withType(type)
                        .withMessage(message)
                        .build()));
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            requests.add(request);
            Answer answer = front.handle(request, () -> answer(request));
            if (answer != null) {
                byte[] body = request.method().equals("HEAD")
                        ? new byte[0]
                        : answer.body().getBytes(UTF_8);
                exchange.getResponseHeaders().add("Content-Type", "application/json");
                exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }

    private synchronized Answer answer(Request request) {
        try {
            RESTResponse response = route(request);
            if (response instanceof LoadTableResponse table) {
                response = LoadTableResponse.builder()
                        .withTableMetadata(table.tableMetadata())
                        .addAllConfig(vended)
                        .build();
            }
            return response == null ? new Answer(204, "") : new Answer(200, JSON.writeValueAsString(response));
        } catch (IOException | RuntimeException failure) {
            int status = switch (failure) {
                case NoSuchTableException _, NoSuchNamespaceException _ -> 404;
                case AlreadyExistsException _, CommitFailedException _ -> 409;
                default -> 400;
            };
            return error(status, failure.getClass().getSimpleName(), failure.toString());
        }
    }

    private RESTResponse route(Request request) throws IOException {
        List<String> path = Stream.of(
                        request.uri().getRawPath().replaceFirst(".*?/v1/", "").split("/"))
                .map(RESTUtil::decodeString)
                .toList();
        if (path.getFirst().equals("config")) {
            return ConfigResponse.builder().build();
        }
        if (path.size() == 1) {
            return CatalogHandlers.createNamespace(
                    catalog, JSON.readValue(request.body(), CreateNamespaceRequest.class));
        }
        Namespace namespace = Namespace.of(path.get(1).split("\u001f"));
        boolean posts = request.method().equals("POST");
        if (path.size() == 2) {
            return CatalogHandlers.loadNamespace(catalog, namespace);
        }
        if (path.size() == 3 && posts) {
            CreateTableRequest create = JSON.readValue(request.body(), CreateTableRequest.class);
            return create.stageCreate()
                    ? CatalogHandlers.stageTableCreate(catalog, namespace, create)
                    : CatalogHandlers.createTable(catalog, namespace, create);
        }
        if (path.size() == 3) {
            return CatalogHandlers.listTables(catalog, namespace);
        }
        TableIdentifier table = TableIdentifier.of(namespace, path.get(3));
        if (request.method().equals("DELETE")) {
            CatalogHandlers.dropTable(catalog, table);
            return null;
        }
        return posts
                ? CatalogHandlers.updateTable(catalog, table, JSON.readValue(request.body(), UpdateTableRequest.class))
                : CatalogHandlers.loadTable(catalog, table, RESTCatalogProperties.SnapshotMode.ALL);
    }

    @Override
    public void close() {
        server.stop(0);
        catalog.close();
    }
}
