package dev.dvt.connectors.iceberg;

import dev.dvt.federation.connector.Output;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An output's fields, checked.
 *
 * @param service the name under which requests are signed for AWS; null if they are not
 * @param properties for Iceberg's REST client
 */
record CatalogSettings(
        Output output, String endpoint, @Nullable String service, Map<String, String> properties) {
    static final String DEFAULT_SCHEMA = "default";
    static final String GLUE = "glue";
    static final String S3_TABLES = "s3tables";

    private static final Pattern TABLE_BUCKET = Pattern.compile("arn:aws[a-z-]*:s3tables:([a-z0-9-]+):\\d+:bucket/.+");
    private static final List<String> OAUTH =
            List.of("token", "client_id", "client_secret", "oauth2_server_uri", "oauth2_scope");

    static CatalogSettings of(Output written, Map<String, String> environment) {
        // A field is blank where its variable has an empty default.
        Map<String, Object> filled = new HashMap<>(written.fields());
        filled.values().removeIf(value -> Objects.toString(value, "").isBlank());
        Output output = new Output(written.name(), written.type(), filled, written.projectDirectory());
        Optional<String> type = output.text("endpoint_type");
        if (type.isPresent() == output.text("endpoint").isPresent()) {
            throw type.isPresent()
                    ? output.invalid("it has both endpoint and endpoint_type", "remove one of them")
                    : output.invalid(
                            "it has neither endpoint nor endpoint_type",
                            "add the catalog's URL as endpoint, or endpoint_type: GLUE or S3_TABLES,");
        }
        requireBoth(output, "access_key_id", "secret_access_key");
        requireBoth(output, "client_id", "client_secret");
        requireWith(output, "session_token", "access_key_id");
        requireWith(output, "oauth2_server_uri", "client_id");
        requireWith(output, "oauth2_scope", "client_id");
        requireWith(output, "signing_name", "endpoint");
        String service = type.map(name -> service(output, name))
                .or(() -> output.text("signing_name"))
                .orElse(null);
        Map<String, String> properties = new HashMap<>();
        output.text("warehouse").ifPresent(warehouse -> properties.put("warehouse", warehouse));
        output.text("endpoint_url").ifPresent(_ -> url(output, "endpoint_url", output.requiredText("endpoint_url")));
        String endpoint = output.text("endpoint").orElse("");
        if (service == null) {
            addOAuth(output, properties);
        } else {
            OAUTH.stream()
                    .filter(field -> output.text(field).isPresent())
                    .findFirst()
                    .ifPresent(field -> {
                        throw output.invalid(
                                "its requests are signed with AWS's SigV4, which takes no " + field, "remove " + field);
                    });
            String region = region(output, service, environment);
            properties.put("rest.auth.type", "dev.dvt.connectors.iceberg.AwsSigning");
            properties.put("rest.signing-name", service);
            properties.put("rest.signing-region", region);
            output.text("access_key_id").ifPresent(id -> properties.put("rest.access-key-id", id));
            output.text("secret_access_key").ifPresent(key -> properties.put("rest.secret-access-key", key));
            output.text("session_token").ifPresent(token -> properties.put("rest.session-token", token));
            if (type.isPresent()) {
                endpoint = awsEndpoint(service, region, environment);
            }
        }
        if (service == null && output.text("access_key_id").isEmpty()) {
            properties.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
        }
        properties.put("uri", url(output, "endpoint", endpoint));
        properties.put("rest-metrics-reporting-enabled", "false");
        properties.put("rest.client.max-retries", "3");
        properties.put("rest.client.connection-timeout-ms", "10000");
        properties.put("rest.client.socket-timeout-ms", "120000");
        return new CatalogSettings(output, endpoint, service, properties);
    }

    private static String service(Output output, String type) {
        return switch (type.toUpperCase(Locale.ROOT)) {
            case "GLUE" -> GLUE;
            case "S3_TABLES" -> {
                if (!TABLE_BUCKET.matcher(output.text("warehouse").orElse("")).matches()) {
                    throw output.invalid(
                            "S3_TABLES needs the table bucket's ARN as warehouse",
                            "add warehouse: arn:aws:s3tables:REGION:ACCOUNT:bucket/NAME");
                }
                yield S3_TABLES;
            }
            default ->
                throw output.invalid("endpoint_type is neither GLUE nor S3_TABLES: " + type, "correct endpoint_type");
        };
    }

    private static String region(Output output, String service, Map<String, String> environment) {
        Matcher bucket = TABLE_BUCKET.matcher(output.text("warehouse").orElse(""));
        Optional<String> ofBucket =
                bucket.matches() && service.equals(S3_TABLES) ? Optional.of(bucket.group(1)) : Optional.empty();
        String region = output.text("region")
                .or(() -> ofBucket)
                .or(() -> variable(environment, "AWS_REGION", "AWS_DEFAULT_REGION"))
                .orElse("us-east-1");
        if (!region.matches("[a-z0-9-]+")) {
            throw output.invalid("region is not the name of one: " + region, "correct region");
        }
        if (ofBucket.isPresent() && !ofBucket.get().equals(region)) {
            throw output.invalid("its table bucket is not in its region: " + region, "remove region");
        }
        return region;
    }

    /** The variables are AWS's own, as for a private endpoint. */
    private static String awsEndpoint(String service, String region, Map<String, String> environment) {
        return variable(environment, "AWS_ENDPOINT_URL_" + service.toUpperCase(Locale.ROOT), "AWS_ENDPOINT_URL")
                        .map(url -> url.replaceFirst("/+$", ""))
                        .orElse("https://" + service + "." + region + ".amazonaws.com"
                                + (region.startsWith("cn-") ? ".cn" : ""))
                + "/iceberg";
    }

    private static Optional<String> variable(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    private static void addOAuth(Output output, Map<String, String> properties) {
        Optional<String> client = output.text("client_id");
        Optional<String> token = output.text("token");
        if (client.isPresent() && token.isPresent()) {
            throw output.invalid("it has both token and client_id", "remove one of them");
        }
        properties.put("rest.auth.type", client.isPresent() || token.isPresent() ? "oauth2" : "none");
        token.ifPresent(value -> {
            properties.put("token", value.strip());
            properties.put("token-refresh-enabled", "false");
        });
        client.ifPresent(id -> {
            properties.put("credential", id + ":" + output.requiredText("client_secret"));
            // Most identity providers renew a token by the client's secret, and not by an exchange.
            properties.put("token-exchange-enabled", "false");
        });
        // The library warns unless it is told even its own default.
        properties.put(
                "oauth2-server-uri",
                output.text("oauth2_server_uri")
                        .map(uri -> url(output, "oauth2_server_uri", uri))
                        .orElse(output.requiredText("endpoint").replaceFirst("/+$", "") + "/v1/oauth/tokens"));
        output.text("oauth2_scope").ifPresent(scope -> properties.put("scope", scope));
    }

    /** The value is left out of the message, as it may hold a password. */
    private static String url(Output output, String field, String value) {
        if (!value.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~%:-]*)?")) {
            throw output.invalid(
                    field + " is not a plain URL", "write it as https://host:port/path, with no user or password,");
        }
        return value;
    }

    private static void requireBoth(Output output, String first, String second) {
        requireWith(output, first, second);
        requireWith(output, second, first);
    }

    private static void requireWith(Output output, String field, String needed) {
        if (output.text(field).isPresent() && output.text(needed).isEmpty()) {
            throw output.invalid(
                    "it has " + field + " and lacks a field: " + needed,
                    "add " + needed + ", or remove " + field + ",");
        }
    }

    String schema() {
        return output.text("schema").orElse(DEFAULT_SCHEMA);
    }

    /** AWS's catalogs cannot create a table together with its first rows. */
    boolean stagesCreation() {
        return !GLUE.equals(service) && !S3_TABLES.equals(service);
    }

    /** Leaves out the properties, which hold credentials. */
    @Override
    public String toString() {
        return endpoint;
    }
}
