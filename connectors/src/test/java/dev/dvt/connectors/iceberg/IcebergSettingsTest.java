package dev.dvt.connectors.iceberg;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.iceberg.TestingCatalog.Request;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each setting reaches the request that it is for. */
class IcebergSettingsTest {
    private static final String ARN = "arn:aws:s3tables:eu-west-3:111122223333:bucket/sales";
    private static final String SECRET = "not-a-real-secret";

    @TempDir
    private Path project;

    private TestingCatalog server;
    private Duck duck;

    @BeforeEach
    void start() throws IOException {
        server = new TestingCatalog(project, "file://" + project.resolve("warehouse"), Map.of());
        duck = new Duck(project.resolve("spill"), null);
    }

    @AfterEach
    void stop() {
        duck.close();
        server.close();
    }

    private Output output(String... fields) {
        Map<String, Object> map = new HashMap<>();
        for (int index = 0; index < fields.length; index += 2) {
            map.put(fields[index], fields[index + 1]);
        }
        return new Output("ice", "iceberg", map, project);
    }

    private Connector connect(String... fields) {
        return new IcebergEngine(Map.of(
                        "AWS_ENDPOINT_URL_GLUE",
                        server.url() + "/glue",
                        "AWS_ENDPOINT_URL_S3TABLES",
                        server.url() + "/tables"))
                .connect(output(fields), duck);
    }

    private Address land(Connector connector) {
        Address address = new Address("ice", new Relation(null, null, "stock"));
        List<Column> columns = List.of(new Column("id", DataType.of(Kind.INTEGER)));
        Load load = new Load(address, connector.target().landings(address, columns), "run", 1, List.of());
        try (Rows rows = new DuckRows(duck, "compute", "SELECT 1", columns, new Step(), () -> {});
                Target.Staged staged = connector.target().stage(load, rows, new Step())) {
            staged.publish();
        }
        assertThat(connector.target().inspect(address, new Step()).orElseThrow().rows())
                .isEqualTo(1);
        return address;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            schema a                                                       | neither endpoint nor endpoint_type
            endpoint http://127.0.0.1 endpoint_type GLUE                   | both endpoint and endpoint_type
            endpoint_type HIVE                                             | neither GLUE nor S3_TABLES: HIVE
            endpoint_type S3_TABLES                                        | ARN as warehouse
            endpoint_type S3_TABLES warehouse sales                        | ARN as warehouse
            endpoint_type S3_TABLES region us-east-1 warehouse arn:aws:s3tables:eu-west-3:1:bucket/b | not in its region
            endpoint_type GLUE token hidden                                | takes no token
            endpoint_type GLUE signing_name glue                           | lacks a field: endpoint
            endpoint_type GLUE region a.example/                           | region is not
            endpoint_type GLUE access_key_id hidden                        | lacks a field: secret_access_key
            endpoint http://me:hidden@127.0.0.1                            | endpoint is not a plain URL
            endpoint http://127.0.0.1 client_secret hidden                 | lacks a field: client_id
            endpoint http://127.0.0.1 oauth2_scope all                     | lacks a field: client_id
            endpoint http://127.0.0.1 token hidden client_id a client_secret hidden | both token and client_id
            """)
    void refusesWhatItWouldHaveToIgnore(String fields, String reason) {
        assertFails(ErrorCode.INVALID_OUTPUT, () -> connect(fields.split(" ")), reason);
        assertThatThrownBy(() -> connect(fields.split(" "))).hasMessageNotContaining("hidden");
    }

    @Test
    void refusesADatabaseOrAFormatThatItHasNoPlaceFor() {
        try (Connector connector = connect("endpoint", server.url(), "warehouse", "north", "token", "")) {
            assertFails(
                    ErrorCode.TABLE_NOT_FOUND,
                    () -> connector.table(new Address("ice", new Relation("north", "shop", "stock")), new Step()));
            assertFails(
                    ErrorCode.INVALID_CONFIG,
                    () -> connector.table(new Address("ice", new Relation("south", "shop", "stock")), new Step()),
                    "south");
            assertFails(
                    ErrorCode.INVALID_CONFIG,
                    () -> connector
                            .target()
                            .standing(new Address("ice", new Relation(null, "shop", "stock"), "csv"), new Step()),
                    "csv");
        }
        assertThat(server.requests.getLast().headers()).doesNotContainKey("Authorization");
    }

    @Test
    void findsAwsEndpointsByRegion() {
        assertThat(CatalogSettings.of(output("endpoint_type", "glue"), Map.of("AWS_REGION", "ap-south-1"))
                        .endpoint())
                .isEqualTo("https://glue.ap-south-1.amazonaws.com/iceberg");
        assertThat(CatalogSettings.of(
                                output("endpoint_type", "S3_TABLES", "warehouse", ARN),
                                Map.of("AWS_REGION", "ap-south-1"))
                        .endpoint())
                .isEqualTo("https://s3tables.eu-west-3.amazonaws.com/iceberg");
    }

    @Test
    void sendsTokenWarehouseAndSchema() {
        try (Connector connector = connect(
                "endpoint", server.url() + "/api", "token", SECRET, "warehouse", "north", "schema", "shop.eu")) {
            land(connector);
            assertThat(connector.check(new Step())).endsWith("tables in shop.eu: 1, can be read and written");
            server.front = (request, catalog) -> request.method().equals("POST")
                    ? TestingCatalog.error(403, "Forbidden", "readers only")
                    : catalog.get();
            assertThat(connector.check(new Step())).contains("but not written", "readers only");
            assertThat(connector.tables(null, new Step())).containsExactly(new Relation(null, "shop.eu", "stock"));
        }

        assertThat(server.requests.getFirst().uri()).hasToString("/api/v1/config?warehouse=north");
        assertThat(server.requests).allSatisfy(request -> {
            assertThat(request.headers().getFirst("Authorization")).isEqualTo("Bearer " + SECRET);
            assertThat(request.headers().getFirst("X-Iceberg-Access-Delegation"))
                    .isEqualTo("vended-credentials");
            assertThat(request.uri().getPath()).doesNotEndWith("/metrics");
        });
        assertThat(server.catalog.tableExists(TableIdentifier.of("shop", "eu", "stock")))
                .isTrue();
    }

    @Test
    void tradesClientCredentialsForAToken() {
        server.front = (request, catalog) -> request.uri().getPath().equals("/login")
                ? new TestingCatalog.Answer(
                        200, "{\"access_token\": \"granted\", \"token_type\": \"bearer\", \"expires_in\": 3600}")
                : catalog.get();
        try (Connector connector = connect(
                "endpoint",
                server.url(),
                "client_id",
                "loader",
                "client_secret",
                SECRET,
                "oauth2_server_uri",
                server.url() + "/login",
                "oauth2_scope",
                "all")) {
            connector.check(new Step());
        }

        assertThat(server.requests.getFirst().body().split("&"))
                .contains("grant_type=client_credentials", "client_id=loader", "client_secret=" + SECRET, "scope=all");
        assertThat(server.requests.getLast().headers().getFirst("Authorization"))
                .isEqualTo("Bearer granted");
    }

    @Test
    void signsForS3TablesAndKeepsToItsRules() {
        try (Connector connector = connect(
                "endpoint_type",
                "S3_TABLES",
                "warehouse",
                ARN,
                "access_key_id",
                "AKID",
                "secret_access_key",
                SECRET,
                "session_token",
                "session")) {
            connector.target().drop(land(connector), new Step());
        }

        assertThat(server.requests.getFirst().uri().getQuery()).isEqualTo("warehouse=" + ARN);
        assertThat(server.requests).allSatisfy(request -> {
            assertSigned(request, "eu-west-3/s3tables");
            assertThat(request.uri().getPath()).startsWith("/tables/iceberg/v1/");
            assertThat(request.headers().getFirst("X-Amz-Security-Token")).isEqualTo("session");
            assertThat(request.body()).doesNotContain("\"stage-create\":true");
        });
        assertThat(server.requests.getLast().uri().getQuery()).isEqualTo("purgeRequested=true");
    }

    @Test
    void signsForGlueAndHidesATableThatGotNoRows() {
        Path location = project.resolve("glue");
        server.catalog.createNamespace(Namespace.of("default"), Map.of("location", location + "/"));
        try (Connector connector = connect(
                "endpoint_type",
                "GLUE",
                "warehouse",
                "111122223333",
                "region",
                "eu-north-1",
                "access_key_id",
                "AKID",
                "secret_access_key",
                SECRET)) {
            server.front = (request, catalog) ->
                    request.isCommit() ? TestingCatalog.error(403, "Forbidden", "no UpdateTable") : catalog.get();
            assertFails(ErrorCode.PERMISSION_DENIED, () -> land(connector), "no UpdateTable");
            assertThat(server.catalog
                            .loadTable(TableIdentifier.of("default", "stock"))
                            .location())
                    .isEqualTo(location + "/stock");
            assertFails(
                    ErrorCode.TABLE_NOT_FOUND,
                    () -> connector.table(new Address("ice", new Relation(null, null, "stock")), new Step()));

            server.front = (_, catalog) -> catalog.get();
            connector.target().drop(land(connector), new Step());
        }

        assertThat(server.requests.getFirst().uri()).hasToString("/glue/iceberg/v1/config?warehouse=111122223333");
        assertThat(server.requests).allSatisfy(request -> assertSigned(request, "eu-north-1/glue"));
        assertThat(server.requests)
                .noneMatch(request -> request.uri().toString().contains("purgeRequested=true"));
    }

    @Test
    void signsForAnEndpointOfTheUsersOwn() {
        try (Connector connector = connect(
                "endpoint",
                server.url(),
                "signing_name",
                "execute-api",
                "region",
                "us-west-2",
                "schema",
                "größe",
                "access_key_id",
                "AKID",
                "secret_access_key",
                SECRET)) {
            land(connector);
        }

        assertThat(server.requests).allSatisfy(request -> assertSigned(request, "us-west-2/execute-api"));
    }

    /** Works the signature out from what arrived, as AWS does. */
    private static void assertSigned(Request request, String regionAndService) throws GeneralSecurityException {
        String time = request.headers().getFirst("X-Amz-Date");
        String scope = time.substring(0, 8) + "/" + regionAndService + "/aws4_request";
        String authorization = request.headers().getFirst("Authorization");
        String signed = authorization.replaceFirst(".*SignedHeaders=([^,]+),.*", "$1");
        String canonical = String.join(
                "\n",
                request.method(),
                request.uri().getRawPath().replace("%", "%25"),
                Stream.ofNullable(request.uri().getQuery())
                        .flatMap(query -> Stream.of(query.split("&")))
                        .sorted()
                        .map(pair -> URLEncoder.encode(pair, UTF_8).replaceFirst("%3D", "="))
                        .collect(joining("&")),
                Stream.of(signed.split(";"))
                        .map(name -> name + ":" + request.headers().getFirst(name) + "\n")
                        .collect(joining()),
                signed,
                sha256(request.body()));
        byte[] key = ("AWS4" + SECRET).getBytes(UTF_8);
        for (String part : scope.split("/", -1)) {
            key = hmac(key, part);
        }
        String signature = HexFormat.of()
                .formatHex(hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, scope, sha256(canonical))));
        assertThat(authorization)
                .isEqualTo("AWS4-HMAC-SHA256 Credential=AKID/" + scope + ", SignedHeaders=" + signed + ", Signature="
                        + signature);
    }

    private static String sha256(String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    @Test
    void saysWhyACatalogRefusesWithoutRepeatingTheToken() throws IOException {
        try (Connector connector = connect("endpoint", server.url(), "token", SECRET)) {
            server.front = (_, _) -> TestingCatalog.error(401, "NotAuthorized", "no such token: " + SECRET);
            assertFails(ErrorCode.LOGIN_REFUSED, () -> connector.check(new Step()), "no such token: *****");
            assertThatThrownBy(() -> connector.check(new Step())).hasNoCause();
            server.front = (_, _) -> new TestingCatalog.Answer(200, "<html>Welcome</html>");
            assertFails(ErrorCode.ENGINE_FAILED, () -> connector.check(new Step()), server.url());
        }
        TestingCatalog gone = new TestingCatalog(project, project.toString(), Map.of());
        gone.close();
        try (Connector connector = connect("endpoint", gone.url())) {
            assertFails(ErrorCode.UNREACHABLE, () -> connector.check(new Step()), gone.url());
        }
    }
}
