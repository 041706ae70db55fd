package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Output;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/** The TLS settings that libpq, and so dbt, would use. The driver's own defaults are weaker. */
final class Tls {
    static final List<String> FILE_FIELDS = List.of("sslcert", "sslkey", "sslrootcert");
    static final String SYSTEM_ROOTS = "system";

    private static final List<String> MODES =
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    private final Output output;
    private final Map<String, String> environment;
    private final boolean systemRoots;
    private final String mode;

    Tls(Output output, Map<String, String> environment) {
        this.output = output;
        this.environment = environment;
        systemRoots = setting("sslrootcert").filter(SYSTEM_ROOTS::equals).isPresent();
        mode = setting("sslmode").orElse(systemRoots ? "verify-full" : "prefer");
        if (!(systemRoots ? List.of("verify-full") : MODES).contains(mode)) {
            throw output.invalid(
                    "sslmode is not valid: " + mode,
                    "set sslmode to " + (systemRoots ? "verify-full" : "one of " + String.join(", ", MODES)));
        }
    }

    /** The driver's properties, given the files that exist now. */
    Properties properties() throws SQLException {
        Properties properties = new Properties();
        PGProperty.SSL_MODE.set(properties, mode);
        PGProperty.CHANNEL_BINDING.set(properties, environment.get("PGCHANNELBINDING"));
        if (systemRoots) {
            PGProperty.SSL_FACTORY.set(properties, DefaultJavaSSLFactory.class.getName());
            return properties;
        }
        Path roots = file("sslrootcert", "root.crt");
        PGProperty.SSL_ROOT_CERT.set(properties, roots.toString());
        if (mode.equals("require") && Files.exists(roots)) {
            PGProperty.SSL_MODE.set(properties, "verify-ca");
        }
        Path certificate = file("sslcert", "postgresql.crt");
        if (!mode.equals("disable") && Files.exists(certificate)) {
            PGProperty.SSL_CERT.set(properties, certificate.toString());
            PGProperty.SSL_KEY.set(properties, file("sslkey", "postgresql.key").toString());
            PGProperty.PEM_KEY_ALGORITHM.set(properties, keyAlgorithm(certificate));
        }
        return properties;
    }

    private static String keyAlgorithm(Path certificate) throws SQLException {
        try (InputStream content = Files.newInputStream(certificate)) {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificate(content)
                    .getPublicKey()
                    .getAlgorithm();
        } catch (IOException | CertificateException failure) {
            throw new SQLException("sslcert is no certificate: " + certificate, PostgresErrors.REJECTED, failure);
        }
    }

    private Path file(String field, String defaultName) {
        return output.resolve(setting(field).orElse("~/.postgresql/" + defaultName));
    }

    private Optional<String> setting(String field) {
        return output.text(field)
                .filter(value -> !value.isEmpty())
                .or(() -> Optional.ofNullable(environment.get("PG" + field.toUpperCase(Locale.ROOT))))
                .filter(value -> !value.isEmpty());
    }
}
