package dev.dvt.connectors.postgres;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that read in large pieces, as the driver's own buffer is fixed at 8 KB, and that honour
 * {@code keepalives_idle}. Public because the driver creates the factory by name.
 */
public final class BufferedSockets extends SocketFactory {
    private static final class BufferedSocket extends Socket {
        private @Nullable InputStream input;

        @Override
        public synchronized InputStream getInputStream() throws IOException {
            if (input == null) {
                input = new BufferedInputStream(super.getInputStream(), Tuning.CHUNK_BYTES);
            }
            return input;
        }
    }

    private final int keepaliveSeconds;

    public BufferedSockets(String keepaliveSeconds) {
        this.keepaliveSeconds = Integer.parseInt(keepaliveSeconds);
    }

    @Override
    public Socket createSocket() throws IOException {
        Socket socket = new BufferedSocket();
        if (keepaliveSeconds > 0 && socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, keepaliveSeconds);
        }
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw connectsItself();
    }

    private static UnsupportedOperationException connectsItself() {
        return new UnsupportedOperationException("The driver asks only for unconnected sockets");
    }
}
