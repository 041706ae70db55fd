package dev.dvt.connectors.bucket;

import dev.dvt.connectors.Formats;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Engine;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.store.Bucket;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An output whose tables are files. A kind of bucket says only how it is reached. */
public abstract class BucketEngine implements Engine {
    /** The objects below the output's prefix. Checks the output's fields, and sends no request. */
    public abstract Bucket bucket(Output output);

    /** As {@link Connector#check}. */
    protected String check(Bucket bucket) {
        return Probe.describe(bucket);
    }

    /** Empty, or ending in a slash. */
    protected static String prefix(Output output) {
        String prefix = output.text("prefix").orElse("");
        return Keys.normalize(prefix.replaceFirst("^/+", ""))
                .map(Keys::asFolder)
                .orElseThrow(() -> output.invalid("its prefix leads out of it: " + prefix, "correct prefix"));
    }

    /** A field that is not blank, as one is whose variable has an empty default. */
    protected static Optional<String> field(Output output, String... names) {
        return output.text(names).map(String::strip).filter(value -> !value.isEmpty());
    }

    protected static Optional<String> endpoint(Output output) {
        Optional<String> endpoint = field(output, "endpoint_url", "endpoint");
        if (!endpoint.stream().allMatch(Locator::isPlainUrl)) {
            throw output.invalid(
                    "its endpoint is not a plain URL",
                    "write it as https://host:port, with no user, password or query,");
        }
        return endpoint;
    }

    @Override
    public final Connector connect(Output output, Duck duck) {
        Bucket bucket = bucket(output);
        Shelf shelf = new Shelf(
                bucket,
                LocalObjects.of(bucket, output.projectDirectory()),
                duck,
                Formats.all(CsvSettings.of(output), duck),
                Formats.tables(),
                output.text("format").orElse("parquet"));
        return new BucketConnector(shelf, () -> check(bucket));
    }

    @Override
    public final Set<String> filingKeys() {
        return Set.of("path", "partition_by");
    }

    @Override
    public final Optional<String> schema(Output output) {
        return Optional.empty();
    }

    @Override
    public final List<String> dbtRequirements(Output output) {
        return List.of();
    }
}
