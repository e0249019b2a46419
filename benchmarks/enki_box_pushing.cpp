// The box-pushing job in Enki: a Khepera with eight three-ray sensors, a round box, a corridor, and the
// mirrored 14-4 recurrent network. It reads the job from standard input and prints control steps per second.
//
// Enki gets its fastest fair set-up: the corridor is the world's own border and not two obstacles, the world is
// reused between episodes, physics is not oversampled, and the edge inputs are folded into the weights.

#include <enki/PhysicalEngine.h>
#include <enki/robots/khepera/Khepera.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

constexpr int SENSORS = 8, HIDDEN = 4, STEPS = 100;
constexpr double CM_PER_MM = 0.1, STEP_SECONDS = 0.0625, CM_PER_SECOND_PER_UNIT = 0.8;
constexpr std::array<int, SENSORS> MIRROR = {5, 4, 3, 2, 1, 0, 7, 6};
constexpr std::array<std::array<int, 2>, 6> EDGES = {{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {6, 7}}};

struct Network {
    float input[HIDDEN][SENSORS], recurrent[HIDDEN][HIDDEN], bias[HIDDEN], output[HIDDEN], output_bias;

    void read(std::istream &in) {
        for (int node = 0; node < HIDDEN; node++) {
            for (float &weight : input[node]) in >> weight;
            for (auto [first, second] : EDGES) {
                float weight;
                in >> weight;
                input[node][first] += weight;
                input[node][second] -= weight;
            }
            for (float &weight : recurrent[node]) in >> weight;
            in >> bias[node];
        }
        for (float &weight : output) in >> weight;
        in >> output_bias;
    }

    double speed(const std::array<float, SENSORS> &readings, std::array<float, HIDDEN> &state) const {
        const std::array<float, HIDDEN> before = state;
        float sum = output_bias;
        for (int node = 0; node < HIDDEN; node++) {
            float value = bias[node];
            for (int sensor = 0; sensor < SENSORS; sensor++) value += input[node][sensor] * readings[sensor];
            for (int other = 0; other < HIDDEN; other++) value += recurrent[node][other] * before[other];
            state[node] = std::clamp(value, -1e6f, 1e6f);
            sum += output[node] * state[node];
        }
        return std::nearbyint(20.0f / (1.0f + std::exp(-std::clamp(sum, -30.0f, 30.0f))) - 10.0f);
    }
};

struct Start {
    Enki::Point robot, box;
};

}  // namespace

int main() {
    double seconds, width, length, radius;
    size_t start_count, network_count;
    std::cin >> seconds >> width >> length >> radius >> start_count >> network_count;
    std::vector<Start> starts(start_count);
    for (Start &start : starts) std::cin >> start.robot.x >> start.robot.y >> start.box.x >> start.box.y;
    std::vector<Network> networks(network_count);
    for (Network &network : networks) network.read(std::cin);
    if (!std::cin) return std::cerr << "the job is incomplete\n", 1;

    Enki::World world(width * CM_PER_MM, length * CM_PER_MM);
    auto *robot = new Enki::Khepera();
    auto *box = new Enki::PhysicalObject();
    box->setCylindric(radius * CM_PER_MM, 5, 10);
    world.addObject(robot);
    world.addObject(box);
    const std::array<const Enki::IRSensor *, SENSORS> sensors = {
        &robot->infraredSensor0, &robot->infraredSensor1, &robot->infraredSensor2, &robot->infraredSensor3,
        &robot->infraredSensor4, &robot->infraredSensor5, &robot->infraredSensor6, &robot->infraredSensor7};

    const auto began = std::chrono::steady_clock::now();
    double elapsed = 0, pushed_mm = 0;
    size_t episodes = 0;
    for (; elapsed < seconds; episodes++) {
        const Network &network = networks[episodes / start_count % network_count];
        const Start &start = starts[episodes % start_count];
        robot->pos = start.robot * CM_PER_MM;
        robot->angle = M_PI / 2;
        box->pos = start.box * CM_PER_MM;
        robot->speed = box->speed = Enki::Vector(0, 0);
        robot->angSpeed = box->angSpeed = 0;
        std::array<float, HIDDEN> left_state{}, right_state{};
        for (int step = 0; step < STEPS; step++) {
            std::array<float, SENSORS> readings, mirrored;
            for (int sensor = 0; sensor < SENSORS; sensor++)
                mirrored[MIRROR[sensor]] = readings[sensor] = std::min(sensors[sensor]->getValue(), 1023.0) / 1023;
            robot->leftSpeed = network.speed(readings, left_state) * CM_PER_SECOND_PER_UNIT;
            robot->rightSpeed = network.speed(mirrored, right_state) * CM_PER_SECOND_PER_UNIT;
            world.step(STEP_SECONDS);
        }
        pushed_mm += (box->pos / CM_PER_MM - start.box).norm();
        elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }
    std::cout << "{\"rate\": " << episodes * STEPS / elapsed << ", \"pushed_mm\": " << pushed_mm / episodes << "}\n";
}
