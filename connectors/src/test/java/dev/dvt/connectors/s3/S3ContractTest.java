package dev.dvt.connectors.s3;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.Stores;
import dev.dvt.connectors.bucket.CloudContract;
import dev.dvt.connectors.bucket.FaultyProxy;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3ContractTest extends CloudContract {
    private TestingMinio minio;

    @Override
    protected TestingBucket createBucket() {
        minio = TestingMinio.createBucket();
        return minio.asOutput();
    }

    @Override
    protected Store openStore(TestingBucket bucket, Path scratch) {
        return Stores.open(minio.location(), scratch, minio.environment());
    }

    @Test
    void aFailedUploadIsAborted(@TempDir Path folder) throws IOException {
        Path sent = randomFile(folder, 9 << 20);
        proxied((lake, proxy) -> {
            proxy.spoil(request -> {
                if (!request.line().contains("partNumber=2")) {
                    return FaultyProxy.Fault.NONE;
                }
                assertThat(minio.unfinishedUploads("it's/la[k]e/file")).hasSize(1);
                return FaultyProxy.Fault.FORBID;
            });
            assertFails(ErrorCode.PERMISSION_DENIED, () -> lake.bucket().upload("file", sent));
        });
        assertThat(minio.unfinishedUploads("it's/la[k]e/file")).isEmpty();
    }

    @Test
    void refusesAWrongOrPartialKeyAndAnOddName() {
        try (Connector wrong = bench().connect(bench().database().outputWith("secret_access_key", "wrong"))) {
            assertFails(ErrorCode.LOGIN_REFUSED, () -> wrong.check(new Step()));
        }
        Map.of(
                        "secret_access_key",
                        "",
                        "bucket",
                        "s3://a/b",
                        "prefix",
                        "a/../..",
                        "endpoint_url",
                        "http://a:b@127.0.0.1")
                .forEach((field, value) -> assertFails(
                        ErrorCode.INVALID_OUTPUT,
                        () -> bench().connect(bench().database().outputWith(field, value))));
    }
}
