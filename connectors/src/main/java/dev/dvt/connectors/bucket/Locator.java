package dev.dvt.connectors.bucket;

import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A prefix in a cloud's bucket.
 *
 * @param scheme such as {@code s3://}
 * @param root empty, or ending in a slash
 */
public record Locator(String scheme, String bucket, String root) {
    private static final String NAME = "[\\w.$-]{3,255}";

    /** From {@code scheme://bucket}, with or without a prefix. */
    public static Locator parse(String scheme, String location) {
        Matcher parts = Pattern.compile(scheme + "(" + NAME + ")((?:/(?!\\.\\.?(?:/|$))[^/?]+)*)/?")
                .matcher(location);
        if (!parts.matches()) {
            boolean mayHoldSecret = location.contains("@") || location.contains("?");
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot open the bucket, its location is malformed" + (mayHoldSecret ? "" : ": " + location),
                    "write " + scheme + "bucket/prefix, and give credentials in the environment");
        }
        return new Locator(scheme, parts.group(1), (parts.group(2) + "/").substring(1));
    }

    /** From an output's prefix and the field that names its bucket. */
    public static Locator of(String scheme, Output output, String field) {
        String bucket = output.requiredText(field);
        if (!bucket.matches(NAME)) {
            throw output.invalid(
                    "its " + field + " is not a bare name",
                    "give only the name as " + field + ", and any folder as prefix");
        }
        return new Locator(scheme, bucket, BucketEngine.prefix(output));
    }

    /** Whether the text is an HTTP address with no user, password or query. */
    public static boolean isPlainUrl(String text) {
        try {
            return text.matches("https?://[^@?#]+") && new URI(text).getHost() != null;
        } catch (URISyntaxException malformed) {
            return false;
        }
    }

    /** The variable, from those given or else the process's own. */
    public static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.getOrDefault(name, System.getenv(name)))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    /** As {@link #variable}, for the address of a server. A refusal leaves the value out, as it may hold a password. */
    public static Optional<String> endpoint(Map<String, String> environment, String name) {
        Optional<String> endpoint = variable(environment, name);
        if (!endpoint.stream().allMatch(Locator::isPlainUrl)) {
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot reach the bucket, the endpoint is not a plain URL: " + name,
                    "write it as https://host:port, with no user or password");
        }
        return endpoint;
    }

    public String url(String key) {
        return scheme + bucket + "/" + root + key;
    }

    /** As {@link Bucket#location}. */
    public String location() {
        return url("").substring(0, url("").length() - 1);
    }

    /** The key of an object that a listing names. */
    public String key(String name) {
        return name.substring(root.length());
    }
}
