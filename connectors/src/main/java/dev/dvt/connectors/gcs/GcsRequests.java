package dev.dvt.connectors.gcs;

import com.google.api.client.http.HttpBackOffIOExceptionHandler;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpUnsuccessfulResponseHandler;
import com.google.api.client.util.BackOff;
import com.google.api.client.util.ExponentialBackOff;
import com.google.api.services.storage.StorageScopes;
import com.google.auth.Retryable;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import dev.dvt.connectors.bucket.RequestErrors;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Signs each request, and has it repeated after a failure that may pass. */
final class GcsRequests implements HttpRequestInitializer {
    private static final int RETRIES = 4;

    private final RequestErrors errors;
    private final @Nullable Path keyfile;
    private final boolean anonymous;
    private @Nullable HttpCredentialsAdapter credentials;

    /** @param anonymous whether to do without credentials if there is no keyfile */
    GcsRequests(RequestErrors errors, @Nullable Path keyfile, boolean anonymous) {
        this.errors = errors;
        this.keyfile = keyfile;
        this.anonymous = anonymous && keyfile == null;
    }

    @Override
    public void initialize(HttpRequest request) throws IOException {
        if (!anonymous) {
            sign(request);
        }
        HttpUnsuccessfulResponseHandler renewing = request.getUnsuccessfulResponseHandler();
        HttpUnsuccessfulResponseHandler waiting = new HttpBackOffUnsuccessfulResponseHandler(backOff())
                .setBackOffRequired(answer -> answer.getStatusCode() == 408
                        || answer.getStatusCode() == 429
                        || answer.getStatusCode() >= 500);
        // The library would log each request with its headers.
        request.setLoggingEnabled(false)
                .setConnectTimeout(10_000)
                .setReadTimeout(60_000)
                .setNumberOfRetries(RETRIES)
                .setIOExceptionHandler(new HttpBackOffIOExceptionHandler(backOff()))
                .setUnsuccessfulResponseHandler((sent, answer, mayRetry) ->
                        (renewing != null && renewing.handleResponse(sent, answer, mayRetry))
                                || waiting.handleResponse(sent, answer, mayRetry));
    }

    private void sign(HttpRequest request) throws IOException {
        try {
            credentials().initialize(request);
        } catch (IOException failure) {
            if (failure instanceof Retryable refusal && !refusal.isRetryable()) {
                throw errors.answered(401, "no token was granted");
            }
            throw failure;
        }
    }

    private static BackOff backOff() {
        return new ExponentialBackOff.Builder()
                .setInitialIntervalMillis(150)
                .setMultiplier(2)
                .build();
    }

    private synchronized HttpCredentialsAdapter credentials() {
        if (credentials == null) {
            credentials = new HttpCredentialsAdapter(load().createScoped(StorageScopes.DEVSTORAGE_READ_WRITE));
        }
        return credentials;
    }

    private GoogleCredentials load() {
        try (InputStream key = keyfile == null ? null : Files.newInputStream(keyfile)) {
            return key == null ? GoogleCredentials.getApplicationDefault() : ServiceAccountCredentials.fromStream(key);
        } catch (IOException | RuntimeException unusable) {
            // The library's message may quote the file.
            throw keyfile == null
                    ? errors.noCredentials()
                    : errors.error(
                            ErrorCode.LOGIN_REFUSED,
                            "the keyfile " + keyfile + " is missing or is no service account's key",
                            errors.advice().credentials());
        }
    }
}
