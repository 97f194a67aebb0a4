// Takes single measurements for bench/compare, and prints each as a line of JSON.
#include "probe.h"
#include "system.hpp"

#include <atomic>
#include <cinttypes>
#include <fcntl.h>
#include <filesystem>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{
const char usage[] =
    "usage: measure save FOLDER CASE ENTITIES SYSTEM...\n"
    "       measure load FOLDER CASE ENTITIES SYSTEM [cold|trace]\n"
    "\n"
    "save generates the town once, and saves it into FOLDER in a new process for each SYSTEM.\n"
    "load loads what that left. With cold, the engine's memory is not touched beforehand;\n"
    "with trace, a second thread samples resident memory.\n";

struct Setting {
    std::string folder, order;
    size_t entities;

    std::string path(const System &system) const
    {
        return folder + "/" + system.format + "." + order + "." + std::to_string(entities);
    }
};

const System &system_named(const std::string &name)
{
    auto found = systems().find(name);
    if (found == systems().end())
        throw std::runtime_error("no system called " + name + " is built in");
    return found->second;
}

void measure_save(Town &town, const Setting &setting, const std::string &name, uint64_t checksum)
{
    const System &system = system_named(name);
    std::string path = setting.path(system);
    unlink(path.c_str());
    int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0644);
    require(file >= 0, "cannot create a file in the folder");

    double start = wall_ms();
    system.save(town, file);
    double time = wall_ms() - start;

    require(close(file) == 0, "cannot close the file");
    if (system.rewrite)
        system.rewrite(path.c_str());
    printf(R"({"system": "%s", "save_ms": %.3f, "bytes": %jd, "checksum": "%016)" PRIx64 "\"}\n",
           name.c_str(), time, intmax_t(std::filesystem::file_size(path)), checksum);
}

void measure_saves(const Setting &setting, const std::vector<std::string> &names)
{
    TownOrder order = TOWN_SHUFFLED;
    require(town_order_named(setting.order.c_str(), &order), "unknown case");
    Town *town = town_generate(setting.entities, 1, order);
    require(town != nullptr, "out of memory");
    uint64_t checksum = town_checksum(town);

    for (const std::string &name : names) {
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_NAME, "saving"); // For perf report --comm saving.
            measure_save(*town, setting, name, checksum);
            return;
        }
        int status = 0;
        require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a save failed");
    }
}

/** Samples the memory that a load adds, as pairs of milliseconds and MiB. */
class Trace
{
public:
    Trace(bool wanted, double baseline)
    {
        if (wanted)
            sampler = std::thread([this, baseline] { sample(baseline); });
    }

    ~Trace() { stop(); }

    const std::string &stop()
    {
        running = false;
        if (sampler.joinable())
            sampler.join();
        return samples;
    }

private:
    void sample(double baseline)
    {
        for (double start = wall_ms(); running; usleep(2000))
            samples += (samples.empty() ? "[" : ", [") + std::to_string(wall_ms() - start) + ", " +
                       std::to_string(resident_mib() - baseline) + "]";
    }

    std::atomic<bool> running{true};
    std::string samples;
    std::thread sampler;
};

void measure_load(const Setting &setting, const std::string &name, const std::string &mode)
{
    const System &system = system_named(name);
    require(mode.empty() || mode == "cold" || mode == "trace", "the mode is cold or trace");
    std::string path = setting.path(system);
    Town *town = town_create();
    require(town && (mode == "cold" || town_reserve(town, setting.entities)), "out of memory");
    double baseline = resident_mib();
    Trace trace(mode == "trace", baseline);

    prctl(PR_SET_NAME, "loading"); // For perf report --comm loading.
    double start = wall_ms();
    system.load(*town, path.c_str());
    double time = wall_ms() - start;
    prctl(PR_SET_NAME, "checking");

    const std::string &samples = trace.stop();
    printf(R"({"load_ms": %.3f, "extra_mib": %.2f, "trace": [%s], "checksum": "%016)" PRIx64
           "\"}\n",
           time, peak_resident_mib() - baseline, samples.c_str(), town_checksum(town));
}
} // namespace

int main(int count, char **arguments)
try {
    std::string command = count > 5 ? arguments[1] : "";
    if (command != "save" && (command != "load" || count > 7)) {
        fputs(usage, stderr);
        return 2;
    }
    Setting setting{arguments[2], arguments[3], std::stoul(arguments[4])};
    if (command == "save")
        measure_saves(setting, {arguments + 5, arguments + count});
    else
        measure_load(setting, arguments[5], count > 6 ? arguments[6] : "");
    return 0;
} catch (const std::exception &error) {
    fprintf(stderr, "measure: %s\n", error.what());
    return 1;
}
