package dev.dvt.connectors.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.Map;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPHeaders;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthSession;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;

/** Signs a catalog's requests with SigV4. Iceberg's own signer would bring the SDKs of three more services. */
public final class AwsSigning implements AuthManager {
    /** Iceberg's client finds this by reflection. */
    public AwsSigning(String catalog) {}

    @Override
    public AuthSession catalogSession(RESTClient client, Map<String, String> properties) {
        String id = properties.get("rest.access-key-id");
        String secret = properties.get("rest.secret-access-key");
        String token = properties.get("rest.session-token");
        return new Session(
                id == null
                        ? DefaultCredentialsProvider.builder().build()
                        : StaticCredentialsProvider.create(
                                token == null
                                        ? AwsBasicCredentials.create(id, secret)
                                        : AwsSessionCredentials.create(id, secret, token)),
                requireNonNull(properties.get("rest.signing-name")),
                requireNonNull(properties.get("rest.signing-region")));
    }

    @Override
    public void close() {}

    private record Session(AwsCredentialsProvider keys, String service, String region) implements AuthSession {
        @Override
        public HTTPRequest authenticate(HTTPRequest request) {
            SignedRequest signed = AwsV4HttpSigner.create()
                    .sign(signing -> signing.identity(credentials())
                            .request(SdkHttpRequest.builder()
                                    .method(SdkHttpMethod.fromValue(
                                            request.method().name()))
                                    .uri(request.requestUri())
                                    .build())
                            .payload(
                                    ContentStreamProvider.fromUtf8String(requireNonNullElse(request.encodedBody(), "")))
                            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                            .putProperty(AwsV4HttpSigner.REGION_NAME, region));
            ImmutableHTTPHeaders.Builder headers =
                    ImmutableHTTPHeaders.builder().from(request.headers());
            signed.request()
                    .forEachHeader(
                            (name, values) -> headers.addEntry(HTTPHeaders.HTTPHeader.of(name, values.getFirst())));
            return ImmutableHTTPRequest.builder()
                    .from(request)
                    .headers(headers.build())
                    .build();
        }

        private AwsCredentials credentials() {
            try {
                return keys.resolveCredentials();
            } catch (SdkException none) {
                throw new DvtException(
                        ErrorCode.LOGIN_REFUSED,
                        "Cannot sign a request to the Iceberg catalog, no AWS credentials were found",
                        "add access_key_id and secret_access_key in profiles.yml, or set AWS_PROFILE");
            }
        }

        @Override
        public void close() {
            if (keys instanceof DefaultCredentialsProvider chain) {
                chain.close();
            }
        }
    }
}
