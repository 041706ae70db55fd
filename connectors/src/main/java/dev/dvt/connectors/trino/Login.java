package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import io.trino.jdbc.TrinoConnection;
import io.trino.jdbc.TrinoDriver;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** dbt-trino's fields as the driver's properties. */
final class Login {
    private static final Set<String> METHODS = Set.of("none", "ldap", "jwt", "certificate");

    private final Output output;
    private final String url;
    private final Properties properties = new Properties();
    private final List<Path> clientPems = new ArrayList<>();

    Login(Output output) {
        this.output = output;
        String method = output.text("method").orElse("none");
        if (!METHODS.contains(method)) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot sign in to output " + output.name() + ", DVT does not support its method: " + method,
                    "use ldap, jwt, certificate or none");
        }
        String host = output.requiredText("host");
        if (!host.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*")) {
            throw output.invalid("its host is not a plain name or address", "leave scheme, port and path out of host");
        }
        output.requiredText("port");
        url = "jdbc:trino://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + output.integer("port").orElseThrow();
        signIn(method);
        secure(!method.equals("none") || asksForHttps());
        properties.setProperty("source", "dvt");
        setPairs("roles", "roles", role -> role.replaceFirst("^ROLE\\{(.*)}$", "$1"));
        setPairs("http_headers", "extraHeaders", value -> value);
        if (output.fields().get("client_tags") instanceof List<?> tags && !tags.isEmpty()) {
            properties.setProperty(
                    "clientTags", tags.stream().map(String::valueOf).collect(joining(",")));
        }
    }

    static boolean isFlag(String value) {
        return value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false");
    }

    private void signIn(String method) {
        output.text("user").ifPresent(user -> properties.setProperty("user", user));
        switch (method) {
            case "ldap" -> {
                output.requiredText("user");
                properties.setProperty("password", output.requiredText("password"));
                output.text("impersonation_user").ifPresent(user -> properties.setProperty("sessionUser", user));
            }
            case "jwt" -> properties.setProperty("accessToken", output.requiredText("jwt_token"));
            case "certificate" ->
                Stream.of("client_private_key", "client_certificate")
                        .map(field -> output.resolve(output.requiredText(field)))
                        .distinct()
                        .forEach(clientPems::add);
            default -> output.requiredText("user");
        }
    }

    private boolean asksForHttps() {
        String scheme = output.text("http_scheme").orElse("http");
        if (!scheme.matches("https?")) {
            throw output.invalid("http_scheme is neither http nor https: " + scheme, "correct http_scheme");
        }
        return scheme.equals("https");
    }

    /** The certificate is verified unless the profile says not to, whatever dbt's default. */
    private void secure(boolean tls) {
        properties.setProperty("SSL", String.valueOf(tls));
        String cert = output.text("cert").orElse("true");
        if (tls && !isFlag(cert)) {
            properties.setProperty("SSLTrustStorePath", output.resolve(cert).toString());
        } else if (tls && !Boolean.parseBoolean(cert)) {
            properties.setProperty("SSLVerification", "NONE");
        }
    }

    private Map<String, String> pairs(String field) {
        Map<String, String> pairs = new LinkedHashMap<>();
        Object given = output.fields().get(field);
        if (given instanceof Map<?, ?> map) {
            map.forEach((key, value) -> pairs.put(String.valueOf(key), String.valueOf(value)));
        } else if (given != null) {
            throw output.invalid(field + " is not a mapping", "give " + field + " keys and values");
        }
        return pairs;
    }

    private void setPairs(String field, String property, UnaryOperator<String> spelling) {
        StringJoiner text = new StringJoiner(";");
        pairs(field).forEach((key, value) -> {
            if (!key.matches("[!-~&&[^:;]]+") || !value.matches("[!-~&&[^;]]+")) {
                throw output.invalid(
                        "Trino's driver takes only ASCII without spaces or semicolons in " + field + ": " + key,
                        "change that entry");
            }
            text.add(key + ":" + spelling.apply(value));
        });
        if (text.length() > 0) {
            properties.setProperty(property, text.toString());
        }
    }

    /** Sends nothing yet: the driver makes one HTTP exchange for each statement. */
    Connection connect(TableName place, String zone) throws SQLException {
        Properties all = new Properties();
        all.putAll(properties);
        all.setProperty("timezone", zone);
        TrinoConnection connection = (TrinoConnection) (clientPems.isEmpty() ? open(all) : openWithCertificate(all));
        connection.setCatalog(place.catalog());
        connection.setSchema(place.schema());
        pairs("session_properties").forEach(connection::setSessionProperty);
        return connection;
    }

    /** The driver wants key and certificate in one file, which it reads at once. Only this user can open the folder. */
    private Connection openWithCertificate(Properties all) throws SQLException {
        try (Scratch scratch = Scratch.create(Path.of(System.getProperty("java.io.tmpdir")))) {
            StringJoiner both = new StringJoiner("\n");
            for (Path pem : clientPems) {
                both.add(Files.readString(pem, StandardCharsets.ISO_8859_1));
            }
            Path file = Files.writeString(scratch.file("client.pem"), both.toString(), StandardCharsets.ISO_8859_1);
            all.setProperty("SSLKeyStorePath", file.toString());
            return open(all);
        } catch (IOException failure) {
            throw DvtException.storage("read", clientPems.getLast(), failure);
        }
    }

    private Connection open(Properties all) throws SQLException {
        try {
            return new TrinoDriver().connect(url, all);
        } catch (SQLException | RuntimeException refusal) {
            throw output.invalid("Trino's driver refuses it: " + refusal.getMessage(), "correct that field");
        }
    }
}
