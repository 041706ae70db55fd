package dev.dvt.connectors.gcs;

import com.google.api.client.googleapis.media.MediaHttpUploader;
import com.google.api.client.googleapis.media.MediaHttpUploaderProgressListener;
import java.io.IOException;

/** Ends a resumable upload that gets no further. The library would send a failing chunk again and again, for ever. */
final class Stalls implements MediaHttpUploaderProgressListener {
    private static final int MOST = 4;

    private long uploaded;
    private int stalls;

    @Override
    public void progressChanged(MediaHttpUploader uploader) throws IOException {
        if (uploader.getUploadState() == MediaHttpUploader.UploadState.MEDIA_IN_PROGRESS) {
            stalls = uploader.getNumBytesUploaded() > uploaded ? 0 : stalls + 1;
            uploaded = uploader.getNumBytesUploaded();
            if (stalls > MOST || Thread.currentThread().isInterrupted()) {
                throw new IOException("the upload stalls after " + uploaded + " bytes");
            }
        }
    }
}
