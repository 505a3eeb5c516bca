package scenarios;

/** The bugs in faults.cpp. */
public final class Faults {
    static {
        System.loadLibrary("faults");
    }

    private Faults() {}

    public static native void decode();

    static native void encode();

    static native void transform();

    static native void scale();

    static native void verify();

    static native void validate();

    static native void validateInChild();

    static native void release();

    static native void dispatch();

    static native void parse();

    static native void decodeOnNativeThread();

    static native void lock(int mutex);

    static native void lockPatiently(int mutex);

    static native void lockOnNativeThread(int first, int second);

    static native void beProfiled();
}
