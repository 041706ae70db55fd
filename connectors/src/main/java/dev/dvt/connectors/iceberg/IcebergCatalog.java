package dev.dvt.connectors.iceberg;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.avro.AvroRuntimeException;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.RuntimeIOException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The REST client, which connects at its first use, and the codes of its failures. */
final class IcebergCatalog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergCatalog.class);
    private static final int MAX_QUOTED = 300;

    private final CatalogSettings settings;
    private final Warehouse warehouse;
    private @Nullable RESTCatalog client;

    IcebergCatalog(CatalogSettings settings, Warehouse warehouse) {
        this.settings = settings;
        this.warehouse = warehouse;
    }

    CatalogSettings settings() {
        return settings;
    }

    /** A dot in a schema parts the levels of a namespace. */
    Namespace namespace(@Nullable String schema) {
        return Namespace.of(requireNonNullElse(schema, settings.schema()).split("\\.", -1));
    }

    TableIdentifier identifier(Address address) {
        String database = address.relation().database();
        if (database != null && !settings.output().text("warehouse").equals(Optional.of(database))) {
            throw new DvtException(
                    ErrorCode.INVALID_CONFIG,
                    "Cannot find " + address + ", its database is not the output's warehouse: " + database,
                    "remove database, or add an output with that warehouse");
        }
        if (address.format() != null && !address.format().matches("(?i)parquet|iceberg")) {
            throw new DvtException(
                    ErrorCode.INVALID_CONFIG,
                    "Cannot land " + address + ", an Iceberg table's files are Parquet, and its format is: "
                            + address.format(),
                    "remove format, or land it in a bucket");
        }
        return TableIdentifier.of(
                namespace(address.relation().schema()), address.relation().name());
    }

    /** The action completes "Cannot ...". */
    <T> T call(String action, Step step, Function<RESTCatalog, T> work) {
        step.throwIfCancelled();
        try {
            return work.apply(client());
        } catch (RuntimeException failure) {
            DvtException coded = DvtException.from(failure);
            throw coded.code() == ErrorCode.BUG ? classify(action, failure) : coded;
        }
    }

    private synchronized RESTCatalog client() {
        if (client == null) {
            RESTCatalog opening = new RESTCatalog() {
                @Override
                protected RESTSessionCatalog newSessionCatalog(Function<Map<String, String>, RESTClient> http) {
                    return new RESTSessionCatalog(http, (_, properties) -> new TableFiles(warehouse, properties));
                }
            };
            try {
                opening.initialize(settings.output().name(), settings.properties());
            } catch (RuntimeException failure) {
                close(opening);
                throw failure;
            }
            client = opening;
        }
        return client;
    }

    /** The failure is not passed on as the cause, because a server's answer can quote the request's credentials. */
    private DvtException classify(String action, RuntimeException failure) {
        Throwable root = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList()
                .getLast();
        String said = scrub(String.valueOf(root.getMessage()));
        String message = "Cannot " + action + " at " + settings.endpoint() + ": " + said;
        LOG.debug("{} at {}", failure.getClass().getName(), Arrays.toString(root.getStackTrace()));
        if (failure instanceof NotAuthorizedException
                || said.matches(
                        ".*(invalid_grant|unauthorized_client|invalid_scope|security token|signature we calculated).*")) {
            return new DvtException(ErrorCode.LOGIN_REFUSED, message, "check the output's credentials in profiles.yml");
        }
        if (root instanceof UnknownHostException
                || root instanceof ConnectException
                || root instanceof GeneralSecurityException
                || root instanceof SSLException) {
            return new DvtException(
                    ErrorCode.UNREACHABLE, message, "check the endpoint, its certificate, and that the catalog is up");
        }
        boolean overloaded = said.matches("Unable to process \\(code: (408|429|502|504)\\b.*");
        return switch (failure) {
            case ForbiddenException _ ->
                new DvtException(ErrorCode.PERMISSION_DENIED, message, "grant the privilege in the catalog");
            case NoSuchWarehouseException _ ->
                new DvtException(ErrorCode.UNREACHABLE, message, "check endpoint and warehouse in profiles.yml");
            case CommitStateUnknownException _, ServiceFailureException _, ServiceUnavailableException _ ->
                lost(message);
            case RESTException _
            when overloaded || (root instanceof IOException && !(root instanceof JacksonException)) -> lost(message);
            case RuntimeIOException _, UncheckedIOException _, AvroRuntimeException _, NotFoundException _ ->
                new DvtException(
                        ErrorCode.MALFORMED_FILE,
                        message,
                        "restore the table's metadata files, or roll the table back");
            default ->
                new DvtException(
                        ErrorCode.ENGINE_FAILED, message, "check endpoint and warehouse, and see the catalog's log");
        };
    }

    private static DvtException lost(String message) {
        return new DvtException(ErrorCode.CONNECTION_LOST, message, "try again");
    }

    private String scrub(String text) {
        String line = text.lines().findFirst().orElse("");
        for (String field : List.of("token", "client_secret", "secret_access_key", "session_token")) {
            String secret = settings.output().text(field).orElse("").strip();
            line = secret.isEmpty() ? line : line.replace(secret, "*****");
        }
        return line.substring(0, Math.min(line.length(), MAX_QUOTED));
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            close(client);
        }
    }

    private static void close(RESTCatalog catalog) {
        try {
            catalog.close();
        } catch (IOException failure) {
            LOG.debug("Cannot close a catalog's client", failure);
        }
    }
}
