// Where the names and lines of native frames come from, and where they must not.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include "test/support/crashes.h"

namespace jdump::test {
namespace {

namespace fs = std::filesystem;

class Symbols : public WithCrashes {
 protected:
  static fs::path library() { return fs::canonical(buildFolder() / "corpora/libfaults.so"); }

  /// Where a file of the process's machine belongs in the sysroot.
  fs::path under(const fs::path& path) const {
    fs::path inside = sysroot_ / path.relative_path();
    fs::create_directories(inside.parent_path());
    return inside;
  }

  static void objcopy(Strings arguments) {
    arguments.insert(arguments.begin(), "objcopy");
    ASSERT_EQ(run(arguments).status, 0);
  }

  static fs::path pathByBuildId() {
    const std::string notes = run({"readelf", "-n", library()}).out;
    const std::string id = notes.substr(notes.find("Build ID: ") + 10, 40);
    return "/usr/lib/debug/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug";
  }

  Strings framesInLibrary() const {
    Strings frames;
    for (const Json& frame : crashedThreadOf(jsonReport(Core(crashRecipe("jni")).path(),
                                                        {"--sysroot", sysroot_.path()}))["frames"]
                                 .items()) {
      if (frame["kind"].text() != "native" || frame["module"].text() != "libfaults.so") continue;
      frames.push_back(frame.texts({"symbol", "inlined"}) + " " +
                       fs::path(frame["file"].text()).filename().string() + ":" +
                       frame["line"].text());
    }
    return frames;
  }

  static Strings fullFrames() {
    return {"codec::storeByte(int) true faults.cpp:" +
                sourceLine("faults.cpp", "void storeByte", "*badPointer"),
            "codec::decodeBlock(int) false faults.cpp:" +
                sourceLine("faults.cpp", "void decodeBlock", "storeByte"),
            "Java_scenarios_Faults_decode false faults.cpp:" +
                sourceLine("faults.cpp", "Faults_decode(", "decodeBlock")};
  }

  static Strings bareFrames() {
    return {"null false null:null", "Java_scenarios_Faults_decode false null:null"};
  }

  const fs::path& sysroot() const { return sysroot_.path(); }

 private:
  ScratchFolder sysroot_;
};

TEST_F(Symbols, ComeFromTheLibraryItself) {
  fs::copy(library(), under(library()));
  EXPECT_EQ(framesInLibrary(), fullFrames());
}

TEST_F(Symbols, AreOnlyTheExportedOnesWhenTheFilesAreGone) {
  EXPECT_EQ(framesInLibrary(), bareFrames());
}

TEST_F(Symbols, ComeThroughADebugLink) {
  const fs::path debug = under(library().parent_path() / ".debug/faults.debug");
  objcopy({"--only-keep-debug", "--compress-debug-sections", library(), debug});
  objcopy({"--strip-all", "--add-gnu-debuglink", debug, library(), under(library())});
  EXPECT_EQ(framesInLibrary(), fullFrames());
  fs::remove(debug);
  EXPECT_EQ(framesInLibrary(), bareFrames());
}

TEST_F(Symbols, ComeByBuildIdWithoutTheLibrary) {
  objcopy(
      {"--only-keep-debug", "--remove-section=.debug_aranges", library(), under(pathByBuildId())});
  EXPECT_EQ(framesInLibrary(), fullFrames());
}

TEST_F(Symbols, NeverComeFromAnotherBuild) {
  fs::copy(buildFolder() / "corpora/libscenarios.so", under(library()));
  fs::copy(buildFolder() / "corpora/libscenarios.so", under(pathByBuildId()));
  EXPECT_EQ(framesInLibrary(), bareFrames());
}

TEST_F(Symbols, AreNeverSoughtOnTheNetwork) {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(
      bind(server, generic, size) | listen(server, SOMAXCONN) | getsockname(server, generic, &size),
      0);
  const std::string url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  const auto wasAsked = [&] { return close(accept(server, nullptr, nullptr)) == 0; };

  objcopy({"--strip-all", library(), under(library())});
  const fs::path core = Core(crashRecipe("jni")).path();
  for (const Strings& arguments :
       {Strings{core, "--mixed"}, Strings{core, "--mixed", "--sysroot", sysroot()},
        Strings{"triage", core}}) {
    Strings command{"env", "no_proxy=*", "DEBUGINFOD_URLS=" + url, "DEBUGINFOD_TIMEOUT=1",
                    buildFolder() / "jdump-analyze"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    EXPECT_EQ(run(command).status, 0);
  }
  EXPECT_FALSE(wasAsked());
  run({"curl", "--noproxy", "*", "--max-time", "0.5", url});
  EXPECT_TRUE(wasAsked());
  close(server);
}

}  // namespace
}  // namespace jdump::test
