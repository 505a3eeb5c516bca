package scenarios;

/** JVMTI and JNI, as natives.cpp offers them. */
final class Natives {
    /** Entries of {@link #frames} for each frame. */
    static final int FRAME_PARTS = 5;

    static native int state(Thread thread);

    /** For each frame, newest first: class, method, descriptor, bci and line. */
    static native String[] frames(Thread thread);

    static native void suspend(Thread thread);

    static native void redefine(Class<?> target, byte[] classFile);

    static native long jniEnv();

    static native int osTid();

    /** Where the object is now, without ZGC's colours. */
    static native long address(Object object);

    /** Makes a global reference, and never deletes it. */
    static native void keep(Object object);

    /** The same with a weak global reference. */
    static native void keepWeakly(Object object);

    /** Maps shared memory, and writes only to its first page. */
    static native void mapShared(long bytes);

    /** Sends this thread a signal, and tells whether its handler ran. */
    static native boolean takesOwnSignal();

    static native void stayInNative();

    static native void callBack(Runnable action);

    static native void enterMonitor(Object lock);

    synchronized native void callBackLocked(Runnable action);

    static synchronized native void callBackClassLocked(Runnable action);
}
