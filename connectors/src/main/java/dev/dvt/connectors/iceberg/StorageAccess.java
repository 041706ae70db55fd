package dev.dvt.connectors.iceberg;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.bucket.Locator;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a bucket output that reaches one of a table's files. The output's own win over the catalog's. A table
 * or a catalog may name any host, so the output's credentials and the machine's go only to the cloud's own, or to one
 * that the output names for them.
 *
 * @param vended the properties that the catalog gives for the location
 */
record StorageAccess(Output output, String location, Map<String, String> vended) {
    private static final String ENDPOINT = "endpoint_url";
    private static final Map<String, List<String>> FIELDS = Map.of(
            "s3", List.of("access_key_id", "secret_access_key", "session_token"),
            "gcs", List.of("keyfile"),
            "azure", List.of("account", "access_key", "sas_token"));
    private static final Pattern AWS = Pattern.compile("https://s3([.-][a-z]{2}(-[a-z]+)+-\\d)?\\.amazonaws\\.com/?");

    Map<String, Object> s3(String bucket) {
        Map<String, Object> fields = own("s3");
        Optional<String> endpoint = handed("s3.endpoint").filter(_ -> !fields.containsKey(ENDPOINT));
        boolean handedKeys = handed("s3.access-key-id").isPresent();
        if (handedKeys && (endpoint.isPresent() || !fields.containsKey("access_key_id"))) {
            requireNonNull(FIELDS.get("s3")).forEach(field -> {
                fields.remove(field);
                handed("s3." + field.replace('_', '-')).ifPresent(value -> fields.put(field, value));
            });
            endpoint.ifPresent(url -> fields.put(ENDPOINT, url));
        } else if (endpoint.filter(AWS.asMatchPredicate().negate()).isPresent()
                && Stream.of("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
                        .allMatch(name -> Locator.variable(Map.of(), name).isEmpty())) {
            throw refused(
                    "the catalog names an S3 server and hands out no keys for it", "set endpoint_url to that server");
        }
        Stream.concat(
                        output.text("region").stream(),
                        Stream.of("client.region", "s3.region", "rest.signing-region")
                                .flatMap(name -> handed(name).stream()))
                .findFirst()
                .ifPresent(region -> fields.put("region", region));
        fields.put("bucket", bucket);
        return fields;
    }

    Map<String, Object> gcs(String bucket) {
        Map<String, Object> fields = own("gcs");
        fields.put("bucket", bucket);
        return fields;
    }

    /** @param domain what follows the account in the host's name. Both are null if the location has no host */
    Map<String, Object> azure(String container, @Nullable String account, @Nullable String domain) {
        Map<String, Object> fields = own("azure");
        if (account != null && !account.equals(fields.getOrDefault("account", account))) {
            fields.clear();
        }
        boolean hostIsNamed = fields.containsKey(ENDPOINT);
        if (fields.containsKey("sas_token") && !hostIsNamed && !fields.containsKey("account")) {
            throw refused("the output does not say which account its sas_token is for", "set account");
        }
        Optional<String> token = handed("adls.sas-token." + account + "." + domain)
                .filter(_ -> !fields.containsKey("access_key") && !fields.containsKey("sas_token"));
        token.ifPresent(value -> fields.put("sas_token", value));
        if (!hostIsNamed && domain != null && !domain.matches("(dfs|blob)\\.core\\.windows\\.net")) {
            if (token.isEmpty()) {
                throw refused(
                        "it lies outside Azure's public cloud", "set account, and endpoint_url to its blob service,");
            }
            fields.put(ENDPOINT, "https://" + account + "." + domain.replaceFirst("^dfs\\.", "blob."));
        }
        Optional.ofNullable(account).ifPresent(name -> fields.put("account", name));
        fields.put("container", container);
        return fields;
    }

    private Map<String, Object> own(String type) {
        Map<String, Object> fields = new HashMap<>();
        requireNonNull(FIELDS.get(type))
                .forEach(field -> output.text(field).ifPresent(value -> fields.put(field, value)));
        output.text(ENDPOINT).ifPresent(url -> {
            if (!type.equals(endpointStorage())) {
                throw refused(
                        "the output's endpoint_url is not known to be for " + type,
                        "set storage_type: " + type + " if it is, or else remove endpoint_url,");
            }
            fields.put(ENDPOINT, url);
        });
        return fields;
    }

    /** Unless the output says, the storage that it has fields for, or S3. With those of several, no one type. */
    private String endpointStorage() {
        return output.text("storage_type")
                .orElseGet(() -> FIELDS.entrySet().stream()
                        .filter(storage -> storage.getValue().stream()
                                .anyMatch(field -> output.text(field).isPresent()))
                        .map(Map.Entry::getKey)
                        .reduce((_, _) -> "several")
                        .orElse("s3"));
    }

    private Optional<String> handed(String property) {
        return Optional.ofNullable(vended.get(property)).filter(value -> !value.isBlank());
    }

    private DvtException refused(String reason, String hint) {
        return output.invalid("no credentials go to a table's file, as " + reason + ": " + location, hint);
    }
}
